#include "report/page.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>

#include "report/plot.hpp"
#include "support/files.hpp"
#include "testing/browser.hpp"
#include "testing/samples.hpp"

namespace spanlab::report {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// If it were not escaped, this text would close any element or attribute around it.
const std::string markup = R"('"></pre></title></svg><!--plot 0--><b class="injected">x</b><script>alert(1)</script>)";

/// Returns a result with markup in every string that a student could have written or edited.
result::Result full_result() {
  result::Result result = samples::predicted_result();
  result::TaskResult& task = result.tasks[0];
  task.source = "// " + markup + "\nout[i] = in[i];\n\xff\n";
  task.output = markup;
  task.by_line = {{markup, {{2, 100, 4096, 31, 7}}}};
  task.findings = {{result::Kind::race,
                    result::Severity::error,
                    markup,
                    markup,
                    {{"tree.cuh", 2, markup, "out[i] = in[i];"}, {markup, 1, "", markup}},
                    {markup},
                    markup,
                    markup}};
  task.contract = {{"span <= n", {{"even/n=8", 8, 3, 8}, {markup + "/n=64", 64, 65, 64, false}}}};
  task.figures = {{markup, markup, markup,
                   "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='30' onload='alert(1)'>"
                   "<script>alert(2)</script><image href='beside.png'/><g class='injected'/></svg>"}};
  for (result::Timing& row : task.timings) row.reference->peers.push_back({markup, 5});
  result.answers = {{markup, markup, markup, result::Status::failed, 1, markup}};
  const result::Contest contest{markup, markup, 8, {{markup, 1, 1, 1, 1}, {"other", 2, 2, 2, 2}}};
  result.comparisons = {
      {markup, markup, {markup, "other"}, "recorded", markup, {contest, contest}, {}, {}, markup, markup}};
  result.tasks.push_back({.id = markup, .status = result::Status::failed});
  result.compiler = markup;
  return result;
}

void expect_text_to_stay_text(Browser& browser) {
  EXPECT_THAT(browser.errors(), IsEmpty());
  EXPECT_THAT(browser.requests(), IsEmpty());
  EXPECT_EQ(browser.evaluate("document.querySelectorAll('script, .injected').length"), "0");
  EXPECT_EQ(browser.evaluate("document.querySelector('h1').textContent"), markup);
  EXPECT_EQ(browser.evaluate("document.querySelector('#task-1-line-1 .text').textContent"), "// " + markup);
  EXPECT_EQ(browser.evaluate("document.querySelector('figure img').naturalWidth"), "40");
}

void expect_findings_to_lead_to_their_lines(Browser& browser) {
  EXPECT_EQ(
      browser.evaluate("document.querySelector('.places a').click(); document.querySelector(':target').innerText"),
      "100\t4,096\t31\t7\t2\tout[i] = in[i];");
  EXPECT_EQ(browser.evaluate("const ids = [...document.querySelectorAll('[id]')].map(it => it.id);"
                             "ids.length - new Set(ids).size"),
            "0");
}

TEST(Page, WorksInABrowserOnScreenAndInPrint) {
  if (!Browser::is_installed()) GTEST_SKIP() << "no Chromium";
  const TempFolder folder;
  const std::filesystem::path page = folder.path() / "report.html";
  write_file(page, render_html(full_result(), {markup, markup}));
  Browser browser;
  browser.open(page);
  expect_text_to_stay_text(browser);
  expect_findings_to_lead_to_their_lines(browser);
  EXPECT_THAT(browser.text(),
              AllOf(HasSubstr("3/4"), HasSubstr("Model GPU"), HasSubstr("Old GPU"), HasSubstr("broken")));
  if (has_gnuplot()) {
    EXPECT_EQ(browser.evaluate("[...document.querySelectorAll('#task-1 svg')].some(it => it.clientHeight > 200 &&"
                               "/predicted: Brent/.test(it.textContent) && /memory floor/.test(it.textContent))"),
              "true");
  }

  browser.print(folder.path() / "report.pdf");
  EXPECT_THAT(read_file(folder.path() / "report.pdf"), ::testing::StartsWith("%PDF"));

  constexpr int phone_width = 360;
  browser.open(page, phone_width);
  EXPECT_EQ(browser.evaluate("document.documentElement.scrollWidth"), std::to_string(phone_width));
}

TEST(Page, LeadsWithFailuresAndFitsAPhone) {
  if (!Browser::is_installed()) GTEST_SKIP() << "no Chromium";
  result::Result result = samples::predicted_result();
  const std::string long_line = "tile[thread] = op(tile[thread - distance], tile[thread]);  // a comment that runs on";
  result.tasks.push_back({.id = "segmented_reduce/thread_per_segment",
                          .status = result::Status::failed,
                          .max_points = {1, 2},
                          .source = std::string(100, '\n') + long_line + std::string(100, '\n'),
                          .findings = {{.kind = result::Kind::race,
                                        .message = "race on `tile[1]`",
                                        .locations = {{"thread_per_segment.cuh", 101, "wrote it", long_line}},
                                        .details = {long_line.substr(0, 50) + long_line.substr(0, 50)}}}});
  const TempFolder folder;
  write_file(folder.path() / "report.html", render_html(result));
  Browser browser;
  browser.open(folder.path() / "report.html", 390);
  EXPECT_LT(std::stod(browser.evaluate("document.querySelector('.note.error').getBoundingClientRect().top")), 450);
  EXPECT_THAT(browser.text(), AllOf(HasSubstr("error race on tile[1]"), Not(HasSubstr("`"))));
  EXPECT_EQ(browser.evaluate("document.querySelector('#task-1 details').open"), "false");
  EXPECT_EQ(browser.evaluate("[...document.querySelectorAll('.note *, .folding td')].filter(it => "
                             "it.getBoundingClientRect().right > 390 || it.scrollWidth > it.clientWidth + 1).length"),
            "0");
  EXPECT_GT(std::stod(browser.evaluate("document.querySelector('.places a').click();"
                                       "document.querySelector('#task-2-line-98').getBoundingClientRect().top")),
            0);
}

TEST(Html, MarksCodeBetweenBackticksAndKeepsItText) {
  EXPECT_EQ(prose("`a<b` and `").markup(), "<code>a&lt;b</code> and `");
}

TEST(Page, KeepsItsTablesWithoutGnuplot) {
  const std::string path = environment_variable("PATH").value_or("");
  setenv("PATH", "/nonexistent", 1);
  const std::string page = render_html(samples::predicted_result());
  setenv("PATH", path.c_str(), 1);
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<svg")), HasSubstr("~16,384"), HasSubstr("gnuplot is not installed")));
}

TEST(Page, GivesNoScoreForABench) {
  result::Result result = samples::predicted_result();
  result.tasks[0].points = {};
  result.tasks[0].max_points = {};
  EXPECT_THAT(render_html(result), Not(HasSubstr(">score<")));
}

TEST(Html, ReplacesWhatIsNotText) {
  EXPECT_EQ(Html("é<\xff\x01\xed\xa0").markup(), "é&lt;����");
  EXPECT_EQ(link_to_file("//host/a b:c", "x").markup(), R"(<a href="host/a%20b%3Ac">x</a>)");
}

TEST(Plot, NeverTakesALabelForACommand) {
  if (!has_gnuplot()) GTEST_SKIP() << "no gnuplot";
  const TempFolder folder;
  const std::string touch = "touch " + (folder.path() / "ran").string();
  const std::string label = fmt::format("|0| %s `{0}` ';system '{0}'\n!{0}\n\\", touch);
  const Plot plot{label, {label}, {label}, {label, "b"}, {{label, {{0, 1}, {1, 2}}, Colour::blue, Series::Look::bars}}};
  EXPECT_THAT(draw({&plot, 1}).at(0).markup(), HasSubstr("%s `" + touch));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "ran"));
}

TEST(Plot, LeavesOutWhatALogarithmicAxisCannotShow) {
  if (!has_gnuplot()) GTEST_SKIP() << "no gnuplot";
  const Axis axis{"", Axis::Scale::powers_of_ten};
  const Plot plots[] = {{"", axis, axis, {}, {{"none", {{1, 0}, {-1, 1}, {1, HUGE_VAL}, {NAN, 1}}}}},
                        {"", axis, axis, {}, {{"one", {{1, 0}, {10, 10}}}}},
                        {"", {}, {}, {}, {{"zero", {{0, 0}}}}}};
  const std::vector<Html> drawn = draw(plots);
  EXPECT_TRUE(drawn[0].empty());
  EXPECT_THAT(drawn[1].markup(), HasSubstr(">one<"));
  EXPECT_THAT(drawn[2].markup(), HasSubstr(">zero<"));
}

}  // namespace
}  // namespace spanlab::report
