#include "report/terminal.hpp"

#include <gmock/gmock.h>

#include "report/line_costs.hpp"
#include "support/format.hpp"
#include "testing/samples.hpp"

namespace spanlab::report {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Terminal, LaysOutAFindingWithItsSourceLines) {
  const result::Finding race{
      .kind = result::Kind::race,
      .case_name = "n=3",
      .message = "race on `t[1]`",
      .locations = {{"a.cuh", 9, "thread 1 wrote it", "t[i] = x;"}, {"a.cuh", 10, "2 read it", "y = t[j];"}},
      .advice = "Add a barrier.",
      .command = "spanlab check a --case n=3"};
  EXPECT_EQ(render_finding({.id = "s/a", .path = "mine/s/a.cuh"}, race, {}),
            "mine/s/a.cuh:9: error: race on `t[1]` (case n=3) [race]\n"
            "  mine/s/a.cuh:9   thread 1 wrote it  t[i] = x;\n"
            "  mine/s/a.cuh:10  2 read it          y = t[j];\n"
            "  Add a barrier.\n"
            "  Run it alone: spanlab check a --case n=3\n");
}

TEST(Terminal, StartsEveryFindingWithALineOfTheStudentsFile) {
  const result::TaskResult task{.id = "s/a", .source = "// void a(\n\nvoid a(int n) {}\n"};
  result::Finding finding{.kind = result::Kind::wrong_result, .severity = result::Severity::warning, .message = "m"};
  EXPECT_EQ(render_finding(task, finding, {}), "assignments/s/a.cuh:3: warning: m [wrong_result]\n");
  EXPECT_THAT(render_finding("dir/p.cu", finding, {}), StartsWith("dir/p.cu:1: warning: "));
  finding.locations = {{"cub/block.cuh", 700}, {"a.cuh", 2}};
  EXPECT_THAT(render_finding(task, finding, {}), StartsWith("assignments/s/a.cuh:2: "));
}

/// Returns a task that passed, and after it one that failed.
result::Result passed_then_failed() {
  result::Result result = samples::predicted_result();
  result.tasks[0].source = "\ntile[32 * i] = x;\n";
  result.tasks[0].by_line = {{"even/n=8", {{0, 5}, {2, 1000, 0, 31}}}};
  result.tasks.push_back({.id = "sums/bad", .status = result::Status::failed, .findings = {{.message = "it broke"}}});
  return result;
}

TEST(Check, LeadsWithFailuresAndGivesAPassedTaskOneLineOfTimes) {
  const std::string text = render_check(passed_then_failed(), false, {});
  EXPECT_THAT(text, StartsWith("assignments/sums/bad.cuh:1: error: it broke [crash]\n\n"
                               "sums/tree  predicted ~16,384 us on even at n = 2^24, bound by memory traffic\n"
                               "Predicted for the Model GPU. --details shows the tables.\n\ntask "));
}

TEST(Check, ShowsTablesOnRequestOrForOneTask) {
  result::Result result = passed_then_failed();
  EXPECT_THAT(render_check(result, true, {}),
              AllOf(StartsWith("assignments/sums/bad.cuh:1: error"), HasSubstr("Brent"),
                    HasSubstr("  line        warp instructions  bank conflicts\n"
                              "  tree.cuh:2              1,000              31  tile[32 * i] = x;\n"
                              "  elsewhere                   5  ")));
  result.tasks.pop_back();
  EXPECT_THAT(render_check(result, false, {}), AllOf(HasSubstr("Brent"), ::testing::Not(HasSubstr("by line"))));
}

TEST(LineCosts, KeepTheOneLineWithConflictsAmongManyCostlierOnes) {
  std::vector<result::PlacedCost> lines;
  for (std::uint32_t line = 1; line <= 5; ++line) lines.push_back({{"a.cu", line}, {line, 100 * line, 0, line == 1}});
  const std::string text = render_line_costs(lines, 2, {});
  EXPECT_THAT(text, ::testing::ContainsRegex("a.cu:1 +100 +1\n  a.cu:5 +500\n.*2 costliest of 5"));
}

TEST(Terminal, ShowsPromisedAgainstCountedForTheClauseThatBroke) {
  const result::TaskResult task{
      .findings = {{.kind = result::Kind::contract}},
      .contract = {{"span <= 9", {{"n=4", 4, 2, 9, true}}},
                   {"work <= n", {{"n=4", 4, 3, 4, true}, {"n=2000", 2000, 9000, 2000, false}}}}};
  EXPECT_THAT(render_task(task, false, {}), HasSubstr("  work <= n\n"
                                                      "    case    promised  counted\n"
                                                      "    n=4            4        3\n"
                                                      "    n=2000     2,000    9,000  broken\n"));
  EXPECT_THAT(render_task(task, false, {}), ::testing::Not(HasSubstr("span")));
  EXPECT_THAT(render_task(task, true, {}), HasSubstr("span <= 9"));
}

TEST(Terminal, SaysWhatIsUndecidedOrUnmeasured) {
  const std::string text =
      render_summary({.tasks = {{.id = "s/a", .status = result::Status::needs_review, .max_points = {1, 2, 4}}}}, {});
  EXPECT_THAT(text, HasSubstr("s/a    needs review      ?/1       ?/2  not measured    ?/3\n"));
}

TEST(Terminal, KeepsAProgramsOutputFromSteeringIt) {
  EXPECT_THAT(render_task({.output = "\x1b[2Jpassed\r"}, false, {}), HasSubstr("  ?[2Jpassed?\n"));
}

TEST(Text, AlignsPaintedCellsByWhatIsSeen) {
  const std::string red = Style{true}.paint(Tone::bad, "é");
  EXPECT_EQ(table({{red, "x"}, {"abc", "y"}}, "rl", 0), "  " + red + "  x\nabc  y\n");
}

TEST(Text, WrapsAtSpacesAndKeepsLongWordsWhole) {
  const std::string word(120, 'w');
  EXPECT_EQ(wrapped("a " + word + " b\nc", 1), " a\n " + word + "\n b\n c\n");
}

TEST(Text, WritesNumbersForPeople) {
  EXPECT_EQ(readable(1049603), "1,049,603");
  EXPECT_EQ(readable(2.804), "2.8");
  EXPECT_EQ(readable(100), "100");
}

}  // namespace
}  // namespace spanlab::report
