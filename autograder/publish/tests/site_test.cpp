/// @file
/// Builds the site once, and reads it in a browser as a student and a lecturer would.
#include "publish/site.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "publish/leaks.hpp"
#include "publish/links.hpp"
#include "site_fixture.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr int phone = 390;
constexpr int desktop = 1280;

std::set<std::string_view> values_of(std::string_view html, const std::string& attribute) {
  const std::string open = " " + attribute + "=\"";
  std::set<std::string_view> values;
  while (!(html = after(html, open)).empty()) values.insert(before(html, "\""));
  return values;
}

std::vector<std::string> broken_site_links(const Bundle& site) {
  std::map<std::string, std::set<std::string_view>> anchors;
  for (const auto& [path, file] : site) anchors[path] = values_of(file.bytes, "id");
  std::vector<std::string> broken;
  for (const auto& [path, file] : site) {
    if (!path.ends_with(".html")) continue;
    std::set<std::string_view> links = values_of(file.bytes, "href");
    links.merge(values_of(file.bytes, "src"));
    for (const std::string_view link : links) {
      const Target target = resolve(path, link);
      // The anchors inside the reference are Doxygen's own, and some versions link to lists that they leave out.
      const bool has_anchor =
          target.anchor.empty() || path.starts_with("reference/") || anchors[target.path].contains(target.anchor);
      if (!target.external && !(site.contains(target.path) && has_anchor))
        broken.push_back(path + ": " + std::string(link));
    }
  }
  return broken;
}

TEST(Site, HasEveryPartAndNoWarningOrBrokenLink) {
  const Site& site = kit_site().site;
  EXPECT_THAT(site.warnings, IsEmpty());
  EXPECT_THAT(broken_site_links(site.files), IsEmpty());
  for (const char* page : {"index", "lectures/03-scan", "slides/03-scan", "assignments/scan/index", "docs/setup",
                           "assignments/scan/blelloch.cuh", "reference/structspanlab_1_1_call"}) {
    EXPECT_TRUE(site.files.contains(std::string(page) + ".html")) << page;
  }
  for (const auto& [path, file] : site.files) {
    if (!path.starts_with("docs/") || std::ranges::count(path, '.') > 1) continue;
    EXPECT_THAT(site.files.at("search.html").bytes, HasSubstr("href=\"" + path + "\"")) << "The menu lacks it.";
  }
}

/// Returns the text of a page, so that highlighted code can be compared with its source.
std::string without_tags(std::string_view html) {
  std::string text;
  for (; !html.empty(); html = after(after(html, "<"), ">")) text += before(html, "<");
  return with_replaced(text, {{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&#39;", "'"}, {"&amp;", "&"}});
}

TEST(Site, HoldsNoSolution) {
  const std::filesystem::path solutions = build::find_kit().share() / "solutions";
  Bundle texts;
  for (const auto& [path, file] : kit_site().site.files) {
    EXPECT_THAT(path, Not(HasSubstr("solutions")));
    if (path.ends_with(".html")) texts[path] = {without_tags(file.bytes)};
  }
  EXPECT_THAT(quoted_references(texts, solutions), IsEmpty());
}

TEST(Site, IsRefusedIfAPageOrADeckQuotesAReference) {
  const std::filesystem::path kit = build::find_kit().share();
  for (const std::string page : {"lectures/01-a.md", "lectures/slides/01-a.md"}) {
    const TempFolder folder;
    write_file(folder.path() / page, "# A\n\n```cpp\n" + read_file(kit / "solutions/scan/blelloch.cuh") + "```\n");
    EXPECT_THAT([&] { BuiltSite{folder.path()}; },
                testing::ThrowsMessage<InputError>(HasSubstr(page + ": it repeats")));
  }
}

/// Returns what is wider than its box or the window, unless it scrolls and says so.
constexpr const char* cut_parts = R"(
  new Promise(done => document.fonts.ready.then(() => requestAnimationFrame(() => setTimeout(done)))).then(() =>
    [...document.querySelectorAll('[role=main] :is(pre, table, p, li, img, .display):not(tr *)')].filter(it => {
      const scrolls = getComputedStyle(it).overflowX == 'auto';
      const hasCue = scrolls && /Scroll/.test(getComputedStyle(it, '::before').content);
      const mayBeCut = hasCue && !(it.matches('pre') && /error\[/.test(it.textContent));
      return it.getBoundingClientRect().right > innerWidth || (it.scrollWidth > it.clientWidth + 1 && !mayBeCut);
    }).map(it => it.textContent.slice(0, 60))))";

TEST_F(SiteInBrowser, ShowsEveryPageWholeOnAPhoneAndADesktop) {
  for (const auto& [path, file] : kit_site().site.files) {
    const bool is_prose = path == "index.html" || path.starts_with("lectures/") || path.starts_with("docs/") ||
                          path.starts_with("assignments/");
    if (!is_prose || !path.ends_with(".html") || std::ranges::count(path, '.') > 1) continue;
    SCOPED_TRACE(path);
    open(path, phone);
    browser().evaluate("document.querySelectorAll('details').forEach(it => it.open = true)");
    EXPECT_EQ(browser().evaluate(cut_parts), "[]");
    browser().resize(desktop);
    EXPECT_EQ(browser().evaluate(cut_parts), "[]");
    EXPECT_EQ(browser().evaluate("[...document.images].filter(it => !it.naturalWidth).map(it => it.src)"), "[]");
    EXPECT_EQ(browser().evaluate("[...document.querySelectorAll('.math')].filter(it => !it.querySelector('.katex') ||"
                                 "it.querySelector('[style*=\"204, 0, 0\"]')).map(it => it.textContent)"),
              "[]");
    // Outside code and formulas, a backslash or a link's brackets are markup that was not read.
    EXPECT_EQ(browser().evaluate("document.querySelectorAll('pre, code, .math').forEach(it => it.remove());"
                                 "document.body.innerText.match(/.*(\\\\[a-z]|\\]\\(|\\$\\S+\\$).*/g) ?? []"),
              "[]");
    expect_no_error_and_no_network();
  }
}

/// Returns JavaScript that clicks in the middle of an element as a finger would. It gives what the finger hit.
std::string tap(const std::string& selector) {
  return "{ const box = document.querySelector(`" + selector + R"(`).getBoundingClientRect();
    const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    hit.addEventListener('click', event => event.preventDefault()); hit.click(); hit.closest('a')?.href ?? ''; })";
}

TEST_F(SiteInBrowser, HasAMenuAndAWayHomeOnAPhone) {
  const std::string home = (kit_site().folder.path() / "index.html").string();
  open("lectures/03-scan.html", phone);
  browser().evaluate("scrollTo(0, 3000)");
  EXPECT_THAT(browser().evaluate(tap(".wy-nav-top a")), testing::EndsWith(home));
  browser().evaluate(tap(".wy-nav-top .fa-bars"));
  EXPECT_THAT(browser().evaluate(tap(".wy-menu a[href^='04']")), HasSubstr("lectures/04"));

  open("reference/structspanlab_1_1_call.html", phone);
  EXPECT_THAT(browser().evaluate(tap("#site a")), testing::EndsWith(home));
  EXPECT_EQ(browser().evaluate("document.documentElement.scrollWidth"), std::to_string(phone));
  expect_no_error_and_no_network();
}

class SiteSearch : public SiteInBrowser {
 protected:
  /// Types into the menu's box without pressing Enter, and returns the first result's address and title.
  static std::string first_result_for(const std::string& query) {
    browser().evaluate("menuField.select()");
    browser().type(query);
    return browser().evaluate(
        "indexLoad.then(() => { const link = document.querySelector('.wy-nav-side .search-results a');"
        "return link?.checkVisibility() ? link.href + ' ' + link.textContent : 'nothing'; })");
  }
};

TEST_F(SiteSearch, RanksTheSectionThatExplainsATermFirstAsOneTypes) {
  open("docs/setup.html");
  const std::map<std::string, std::vector<std::string>> queries{
      {"01-gpu.html#banks",
       {"bank conflict", "bank confl", "\"bank conflict\"", "“Bank Conflicts”", "what is a bank conflict?"}},
      {"04-scan-on-hardware.html#shuffles", {"__shfl_up_sync", "__shfl_up_sync()", "`shfl_up`"}},
      {"› Brent's bound", {"Brent's bound", "Brent’s bound", "brents bound"}},
      {"01-gpu.html#sectors", {"sector"}},
      {"› Decoupled look-back", {"decoupled look back"}},
      {"reference/structspanlab_1_1_call.html", {"spanlab::Call"}},
      {"nothing", {"zzyzx", "(", "\\", "[*+?", "<img src=x onerror=alert(1)> zzyzx"}}};
  for (const auto& [section, spellings] : queries) {
    for (const std::string& query : spellings) EXPECT_THAT(first_result_for(query), HasSubstr(section)) << query;
  }
  expect_no_error_and_no_network();
}

TEST_F(SiteSearch, SetsTheFormulasOfItsExcerpts) {
  open("search.html");
  browser().evaluate("pageField.select()");
  browser().type("span");
  browser().evaluate("indexLoad.then(() => document.querySelector('#search-page button').click())");
  EXPECT_EQ(browser().evaluate("document.querySelectorAll('#search-page li .katex').length > 10"), "true");
  EXPECT_EQ(
      browser().evaluate(
          "document.querySelectorAll('.katex-mathml').forEach(it => it.remove());"
          "document.querySelector('#search-page').innerText.match(/.*(\\\\[a-z]{2}|\\$\\S+\\$|\\ufffc).*/g) ?? []"),
      "[]");
  expect_no_error_and_no_network();
}

TEST_F(SiteInBrowser, ReadsACoursesOwnPagesAsGitHubDoes) {
  open_sample("lectures/01-a.html");
  EXPECT_THAT(sample_site().site.warnings, IsEmpty());
  EXPECT_THAT(broken_site_links(sample_site().site.files), IsEmpty());
  EXPECT_THAT(browser().text(),
              AllOf(HasSubstr("k<<<1, n>>> costs $5 or $6, \"5%\" --flag gone"), Not(HasSubstr("Folded"))));
  EXPECT_EQ(browser().evaluate("document.querySelectorAll('[role=main] .katex').length"), "4");
  browser().evaluate("document.querySelector('summary').click()");
  EXPECT_EQ(browser().evaluate("document.querySelector('details strong').innerText"), "Folded");
  EXPECT_EQ(browser().evaluate("!!document.getElementById('brents-bound')"), "true");
  EXPECT_THAT(browser().evaluate("document.querySelector('.to-slides a').href"), testing::EndsWith("slides/01-a.html"));
  EXPECT_THAT(browser().evaluate("document.querySelector('.wy-menu').innerText"), HasSubstr("lectures/no title.md"));
}

}  // namespace
}  // namespace spanlab::publish
