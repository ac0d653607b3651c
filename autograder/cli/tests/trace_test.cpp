/// @file
/// Tests the history of a wrong value, `spanlab trace`, and the trace page in a browser.
#include <gmock/gmock.h>

#include "course/material/generated_parts.hpp"
#include "report/terminal.hpp"
#include "support/text.hpp"
#include "testing/browser.hpp"
#include "testing/program.hpp"

namespace spanlab::cli::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* scan = "scan/reduce_then_scan";

std::filesystem::path sample(const char* name) {
  return std::filesystem::path(SPANLAB_SOURCE "/autograder/cli/tests/traced") / name;
}

/// Returns "17 launch 1, block 0, thread 16 joined 1..8 and 9..16" for each line of a finding.
std::vector<std::string> history_of(const result::Finding& finding) {
  std::vector<std::string> lines;
  lines.reserve(finding.locations.size());
  for (const result::Location& at : finding.locations) lines.push_back(fmt::format("{} {}", at.line, at.role));
  return lines;
}

class Tracing : public ::testing::Test {
 protected:
  Tracing() { desk.write(scan, read_file(sample("first_tile.cuh"))); }

  process::Exit trace(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"trace", "--out", "it.html"});
    return run_spanlab(arguments, desk.path());
  }

  Desk desk;
};

TEST_F(Tracing, AWrongResultIsShrunkAndNamesItsLinesAsTheGuideShows) {
  const result::TaskResult task = desk.grade({scan}).tasks.at(0);
  const result::Finding& wrong = task.findings.at(0);
  EXPECT_EQ(wrong.case_name, "interval/n=17") << "of the listed cases, 9 passes and 31 fails";
  EXPECT_EQ(history_of(wrong).at(0), "13 launch 1, block 0, thread 16 left this loop after 4 rounds");
  EXPECT_THAT(history_of(wrong), Contains("19 launch 1, block 0, thread 16 set out[16] to 1..16"));
  EXPECT_THAT(history_of(wrong), Contains("17 launch 1, block 0, thread 16 joined 1..8 and 9..16"));
  EXPECT_LE(wrong.locations.size(), 5U);
  EXPECT_EQ(desk.grade({scan, "--case", "interval/n=31"}).tasks.at(0).findings.at(0).case_name, "interval/n=31");

  const std::filesystem::path guide = SPANLAB_SOURCE "/docs/debugging.md";
  const std::string fresh = material::with_fresh_parts(read_file(guide), [&](const std::string& request) {
    if (request == "kernel") {
      const std::string_view kernel =
          between(task.source, "namespace scan {\n\n", "\ntemplate <class T, class Op>\nvoid");
      return fmt::format("```cuda\n{}```", kernel);
    }
    result::Finding shown = wrong;
    shown.command.clear();
    return fmt::format("```text\n{}```", report::render_finding(scan, shown, {}));
  });
  if (environment_variable("SPANLAB_REFRESH")) write_file(guide, fresh);
  EXPECT_EQ(read_file(guide), fresh) << "Run this test with SPANLAB_REFRESH=1 to write the file anew.";
}

/// One build holds several faults, and n picks one.
TEST_F(Tracing, EachKindOfWrongValueLeadsToItsOwnLine) {
  desk.write(scan, read_file(sample("faults_by_size.cuh")));
  const auto history_at = [&](const char* name) {
    const std::vector<result::Finding> findings = desk.grade({scan, "--case", name}).tasks.at(0).findings;
    const auto wrong = std::ranges::find(findings, result::Kind::wrong_result, &result::Finding::kind);
    return wrong == findings.end() ? std::vector<std::string>{} : history_of(*wrong);
  };
  EXPECT_EQ(history_at("interval/n=3").at(0), "10 launch 1, block 0, thread 1 made the first bad join, of 1 and 0");
  EXPECT_EQ(history_at("interval/n=4").at(0),
            "21 launch 1, block 0, thread 2 wrote out[2], but no thread wrote out[3]");
  EXPECT_EQ(history_at("interval/n=5").at(0), "36 this line launched nothing");
  EXPECT_THAT(history_at("interval/n=7"), Contains(HasSubstr("38 a copy set out[1] to 1")));
  // Only one block of the 313 is recorded at first, and the fault is in another.
  EXPECT_THAT(history_at("interval/n=10000"),
              Contains("30 launch 2, block 200, thread 5 made the first bad join, of 0..6405 and 6405"));
}

TEST_F(Tracing, RefusesWhatItCannotTraceAndOverwritesNoSource) {
  EXPECT_THAT(trace({"scan"}).errors, HasSubstr("a trace shows one task"));
  EXPECT_THAT(trace({"scan/blelloch", "--from", "mine"}).errors, HasSubstr("blelloch.cuh is not there"));
  EXPECT_THAT(trace({"missing.cu"}).errors, HasSubstr("missing.cu"));
  EXPECT_THAT(trace({"missing.cu", "--case", "n=1"}).errors, HasSubstr("--case and --from are for a task"));
  EXPECT_THAT(trace({scan, "--from", "mine", "--case", "interval/n=3", "--block", "1"}).errors,
              HasSubstr("there is no block 1"));
  EXPECT_EQ(run_spanlab({"trace", scan, "--out", "mine/scan/reduce_then_scan.cuh"}, desk.path()).code, 2);
  EXPECT_FALSE(std::filesystem::exists(desk.path() / "it.html"));
}

class TracePage : public Tracing {
 protected:
  void SetUp() override {
    if (!report::Browser::is_installed()) GTEST_SKIP() << "Chromium is not installed";
    browser.emplace();
  }
  void TearDown() override {
    if (!browser) return;
    EXPECT_THAT(browser->errors(), IsEmpty());
    EXPECT_THAT(browser->requests(), IsEmpty());
  }

  /// Returns the texts of the elements that a selector finds, with a `|` after each.
  std::string texts(const std::string& selector) {
    return browser->evaluate(
        fmt::format("[...document.querySelectorAll('{}')].map((it) => it.textContent + '|').join('')", selector));
  }
  void click(const std::string& selector) {
    browser->evaluate(fmt::format("document.querySelector('{}').click(), true", selector));
  }
  void press(const char* key) {
    browser->evaluate(fmt::format(
        "document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {{key: '{}', bubbles: true}}))", key));
  }
  bool fits_its_window() { return browser->evaluate("document.documentElement.scrollWidth <= innerWidth") == "true"; }

  std::optional<report::Browser> browser;
};

TEST_F(TracePage, StepsThroughAScanAloneAndInTheReport) {
  ASSERT_EQ(trace({scan, "--from", "mine"}).code, 0);
  browser->open(desk.path() / "it.html");
  EXPECT_EQ(texts(".cell.wrong.selected"), "1..16|");
  EXPECT_THAT(texts(".visit"), HasSubstr("tile[16] = op(1..8, 9..16) = 1..16launch 1, block 0, thread 16, line 17|"));

  for (const char* key : {"Home", "ArrowRight", "ArrowRight", "ArrowRight"}) press(key);
  EXPECT_THAT(texts(".title"), HasSubstr("at barrier 3 of 8 (line 14)"));
  EXPECT_THAT(texts("[data-name=tile] .cell.changed"), ::testing::StartsWith("0..1|1..2|2..3|"));
  click("[data-name=tile] [data-cell=\"5\"]");
  EXPECT_EQ(texts("[data-name=tile] .cell.source"), "3..4|4..5|") << "tile[4] and tile[5] made it";
  EXPECT_THAT(texts(".inspector"), AllOf(HasSubstr("tile[5] = op(4, 5) = 4..5"), HasSubstr("is written 5 times")));
  EXPECT_THAT(browser->errors(), IsEmpty());

  EXPECT_EQ(desk.check({scan, "--profile", "none", "--report", "report.html"}).code, 1);
  browser->open(desk.path() / "report.html", 390);
  browser->evaluate(R"(new Promise((resolve) => {
    const fold = document.querySelector('.trace').closest('details');
    fold.addEventListener('toggle', () => resolve(true));
    fold.open = true;
  }))");
  EXPECT_EQ(texts(".trace .cell.wrong"), "1..16|");
  EXPECT_TRUE(fits_its_window());
}

TEST_F(TracePage, ShowsATilesBanksAndSectorsAndTheRaceInOneBlockOfMany) {
  ASSERT_THAT(trace({sample("matrices.cu")}).output, Not(HasSubstr("error")));
  browser->open(desk.path() / "it.html", 390);
  press(".");
  EXPECT_THAT(texts(".inspector"), AllOf(HasSubstr("load from from"), HasSubstr("4 sectors")));
  EXPECT_EQ(browser->evaluate("document.querySelectorAll('.sector b').length"), "128") << "every byte is used";
  press("ArrowRight");
  press(".");
  EXPECT_THAT(texts(".inspector"), HasSubstr("32-way bank conflict 32 lanes of 4 bytes, in 32 passes"));
  EXPECT_EQ(browser->evaluate("new Set([...document.querySelectorAll('.cell.lane')].map((it) => it.offsetLeft)).size"),
            "1")
      << "the request goes down one column of the tile";
  EXPECT_THAT(texts("pre"), HasSubstr("to[1] is 32"));
  EXPECT_EQ(texts(".injected"), "");
  EXPECT_THAT(texts(".line"), HasSubstr("</script><b class=\"injected\">"));
  EXPECT_TRUE(fits_its_window());
  EXPECT_THAT(browser->errors(), IsEmpty());

  ASSERT_THAT(trace({sample("matrices.cu"), "--", "race"}).output, HasSubstr("race on shared"));
  browser->open(desk.path() / "it.html");
  EXPECT_THAT(texts(".partial"), HasSubstr("The one that matters is block (3, 5)."));
  EXPECT_THAT(texts(".side"), AllOf(HasSubstr("writes it, line 14"), HasSubstr("reads it, line 18")));
  EXPECT_EQ(texts(".line.lit i"), "14|18|");
  EXPECT_EQ(browser->evaluate("document.querySelectorAll('[data-name=tile] .racing').length"), "1");

  ASSERT_EQ(trace({sample("matrices.cu"), "--block", "9", "--", "race"}).code, 0);
  browser->open(desk.path() / "it.html");
  EXPECT_THAT(texts(".partial"), HasSubstr("block (1, 1)"));
}

}  // namespace
}  // namespace spanlab::cli::testing
