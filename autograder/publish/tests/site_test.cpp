#include "publish/site.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "publish/doxygen_page.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "testing/browser.hpp"

namespace spanlab::publish {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

Site site_of(const fs::path& folder) {
  const course::Course course = course::load_course(folder);
  return build_site({build::find_kit(), course}, course);
}

std::set<std::string_view> values_of(std::string_view html, const std::string& attribute) {
  const std::string open = " " + attribute + "=\"";
  std::set<std::string_view> values;
  while (!(html = after(html, open)).empty()) values.insert(before(html, "\""));
  return values;
}

std::vector<std::string> broken_site_links(const Bundle& site) {
  std::map<std::string, std::set<std::string_view>> anchors;
  for (const auto& [path, file] : site) {
    anchors[path] = values_of(file.bytes, "id");
    anchors[path].merge(values_of(file.bytes, "name"));
  }
  std::vector<std::string> broken;
  for (const auto& [path, file] : site) {
    if (!path.ends_with(".html")) continue;
    std::set<std::string_view> links = values_of(file.bytes, "href");
    links.merge(values_of(file.bytes, "src"));
    for (const std::string_view link : links) {
      const Target target = resolve(path, link);
      if (target.external) continue;
      if (!site.contains(target.path) || (!target.anchor.empty() && !anchors[target.path].contains(target.anchor))) {
        broken.push_back(path + ": " + std::string(link));
      }
    }
  }
  return broken;
}

/// Returns JavaScript that waits up to 30 s for `value` to become true or not empty, and then gives it.
std::string eventually(const std::string& value) {
  return "(async () => { for (let i = 0; i < 600 && !(" + value +
         "); ++i) await new Promise(go => setTimeout(go, 50)); return " + value + "; })()";
}

void expect_formulas_and_pictures(report::Browser& browser, const std::string& page) {
  browser.evaluate("new Promise(done => MathJax.Hub.Queue(done))");
  EXPECT_EQ(browser.evaluate("[...document.querySelectorAll('.MathJax_SVG [fill=red], .MathJax_Error, .noError, "
                             ".MathJax_SVG .merror')].map(error => error.closest('p, td, li').innerText)"),
            "[]")
      << page;
  EXPECT_EQ(browser.evaluate("[...document.images].filter(image => !image.naturalWidth).map(image => image.src)"),
            "[]");
  EXPECT_THAT(browser.text(), AllOf(Not(HasSubstr("\\(")), Not(HasSubstr("\\[")), Not(HasSubstr("](")))) << page;
  EXPECT_THAT(browser.errors(), IsEmpty()) << page;
  EXPECT_THAT(browser.requests(), Each(StartsWith("file:")));
}

void expect_search(report::Browser& browser, const fs::path& site) {
  browser.open(site / "search.html");
  browser.evaluate(eventually("!!document.querySelector('#text-search input')"));
  browser.evaluate(
      "{ const field = document.querySelector('#text-search input'); field.value = 'Brent bound';"
      "field.dispatchEvent(new Event('input')); }");
  EXPECT_THAT(browser.evaluate("document.querySelector('#text-search a').href"), HasSubstr("lectures"));

  browser.evaluate("searchBox.DOMSearchField().value = 'workspace'; searchBox.Search()");
  EXPECT_EQ(browser.evaluate(eventually("document.querySelector('#MSearchResultsWindow').style.display == 'block'")),
            "true");
  EXPECT_THAT(browser.errors(), IsEmpty());
}

TEST(Site, HasNoWarningNoBrokenLinkAndNoSolutionAndWorksOffline) {
  const Site site = site_of(build::find_kit().share());
  EXPECT_THAT(site.warnings, IsEmpty());
  EXPECT_THAT(broken_site_links(site.files), IsEmpty());
  for (const char* page : {"lectures", "assignments_scan", "docs_setup", "structspanlab_1_1_call"}) {
    EXPECT_TRUE(site.files.contains(std::string(page) + ".html")) << page;
  }
  for (const auto& [path, file] : site.files) EXPECT_THAT(path, Not(HasSubstr("solutions")));

  if (!report::Browser::is_installed()) GTEST_SKIP() << "no Chromium";
  const TempFolder out;
  write_bundle(site.files, out.path(), "site");
  report::Browser browser;
  for (const auto& [path, file] : site.files) {
    if (!path.starts_with("lectures_0") || !path.ends_with(".html")) continue;
    browser.open(out.path() / path);
    expect_formulas_and_pictures(browser, path);
    EXPECT_EQ(browser.evaluate("!!document.querySelector('.MathJax_SVG svg')"),
              mentions(file.bytes, "\\(") ? "true" : "false");
  }
  expect_search(browser, out.path());
}

TEST(DoxygenPage, KeepsWhatDoxygenWouldTakeForACommand) {
  const Locator locate = [](const Target& target) {
    return target.path == "docs/b.md" ? std::optional<std::string>("b.html") : std::nullopt;
  };
  const std::string page = doxygen_page(
      "docs/a.md", "# A\n### B\n`k<<<1, n>>>` @x 5% $a_i < b$ $5 or $6 [b](b.md) [c](c.md)\n| `a\\|b` |\n", locate);
  EXPECT_EQ(page.find_first_of("@%<$`"), std::string::npos);
  EXPECT_THAT(unmasked(page),
              AllOf(StartsWith("# A {#docs_a}\n"), HasSubstr("\\section docs_a__b B\n"),
                    HasSubstr("<code>k&lt;&lt;&lt;1, n&gt;&gt;&gt;</code> @x 5% \\(a_i &lt; b\\) $5 or $6 "
                              "<a href=\"b.html\">b</a> c\n| <code>a|b</code> |")));
}

}  // namespace
}  // namespace spanlab::publish
