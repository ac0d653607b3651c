#include "report/terminal.hpp"

#include <gmock/gmock.h>

#include "support/format.hpp"

namespace spanlab::report {
namespace {

using ::testing::HasSubstr;

TEST(Terminal, LaysOutAFindingWithItsSourceLines) {
  const result::Finding race{
      .kind = result::Kind::race,
      .case_name = "n=3",
      .message = "race on `t[1]`",
      .locations = {{"a.cuh", 9, "thread 1 wrote it", "t[i] = x;"}, {"a.cuh", 10, "2 read it", "y = t[j];"}},
      .advice = "Add a barrier.",
      .command = "spanlab check a --case n=3"};
  EXPECT_EQ(render_finding("s/a", race, {}),
            "s/a: error[race]: race on `t[1]` (case n=3)\n"
            "  a.cuh:9   thread 1 wrote it  t[i] = x;\n"
            "  a.cuh:10  2 read it          y = t[j];\n"
            "  Add a barrier.\n"
            "  Run it alone: spanlab check a --case n=3\n");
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
