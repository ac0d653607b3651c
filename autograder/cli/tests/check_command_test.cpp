/// @file
/// Tests `spanlab check` as a whole, on a course of one tiny assignment that the test writes.
#include <gmock/gmock.h>

#include "cli/tests/tiny_course.hpp"
#include "support/text.hpp"

namespace spanlab::cli::testing {
namespace {

using ::testing::HasSubstr;

TEST_F(Check, GradesANewAssignmentAndEachTaskAlone) {
  EXPECT_EQ(desk().check({"tiny/negate", "--figures", "drawn"}).code, 0);
  EXPECT_EQ(read_file(desk().path() / "drawn/tiny/negate.dot.svg"), "<svg/>");

  const result::Result missing = desk().grade({});
  EXPECT_EQ(missing.tasks.at(1).status, result::Status::not_attempted);
  EXPECT_EQ(missing.score(), 1.5);
  EXPECT_EQ(missing.max_score(), 3.5) << "speed is left out where it is not measured";

  desk().write("tiny/again", solution(right, "misnamed"));
  const process::Exit broken = desk().check({"tiny"});
  EXPECT_EQ(broken.code, 1);
  EXPECT_THAT(broken.output, HasSubstr("The kit calls tiny::again"));
  EXPECT_THAT(broken.output, ::testing::ContainsRegex("tiny/negate +passed"));
}

TEST_F(Check, WritesTheSameReportAtOnceOrFromASavedResult) {
  const process::Exit saved = desk().check({"tiny/negate", "--json", "--report", "now.html", "--csv", "new/rows.csv"});
  write_file(desk().path() / "saved.json", saved.output);
  EXPECT_EQ(run_spanlab({"report", "saved.json"}, desk().path()).output, "Wrote saved.html\n");
  const std::string page = read_file(desk().path() / "saved.html");
  EXPECT_EQ(page, read_file(desk().path() / "now.html"));
  EXPECT_THAT(page, AllOf(HasSubstr("Counted in the case n=1000"), HasSubstr("each&lt;&lt;&lt;1, n")));
  EXPECT_THAT(read_file(desk().path() / "new/rows.csv"), HasSubstr("\ntiny/negate,passed,n=1000,"));
}

TEST(Report, RendersEveryRecording) {
  const TempFolder folder;
  for (const course::Assignment& assignment : kit_course().assignments) {
    for (const auto& file : std::filesystem::directory_iterator(assignment.folder / "recorded")) {
      EXPECT_EQ(run_spanlab({"report", file.path(), "--out", "it.html"}, folder.path()).code, 0) << file.path();
      const std::string card = "H" + file.path().stem().string().substr(1);
      EXPECT_THAT(read_file(folder.path() / "it.html"), HasSubstr("this code, on the NVIDIA " + card));
    }
  }
}

TEST(Report, RefusesWhatIsNoResultAndOverwritesNoInput) {
  const TempFolder folder;
  for (const char* text :
       {"", "[1]", R"({"format": 2})", R"({"format": 1})", R"({"format": 1, "tasks": [{"id": 3}]})"}) {
    write_file(folder.path() / "bad.json", text);
    const process::Exit refused = run_spanlab({"report", "bad.json"}, folder.path());
    EXPECT_EQ(refused.code, 2) << text;
    EXPECT_THAT(refused.errors, HasSubstr("bad.json"));
  }
  write_file(folder.path() / "good.json", R"({"format": 1, "tasks": [{"id": "a/b"}]})");
  for (const char* out : {"./good.json", "task.cuh", ".", "good.json/page.html"}) {
    EXPECT_EQ(run_spanlab({"report", "good.json", "--out", out}, folder.path()).code, 2) << out;
  }
}

TEST_F(Check, ShowsTheSmallestFailureWhichItsCommandRepeats) {
  desk().write("tiny/negate", solution(wrong_from_5));
  const result::TaskResult task = desk().grade({"tiny/negate", "--seed", "7"}).tasks.at(0);
  ASSERT_EQ(task.findings.size(), 1);
  EXPECT_THAT(task.findings[0].message, HasSubstr("wrong at 5"));
  EXPECT_EQ(task.findings[0].command, "spanlab check tiny/negate --case n=6 --from mine --seed 7");
  EXPECT_EQ(task.figures.size(), 1) << "a traced case is drawn after a failure too";

  const auto message = [&](const std::string& seed) {
    return desk().grade({"tiny/negate", "--case", "n=6", "--seed", seed}).tasks.at(0).findings.at(0).message;
  };
  EXPECT_EQ(message("7"), task.findings[0].message);
  EXPECT_NE(message("8"), task.findings[0].message);
  EXPECT_EQ(desk().check({"tiny/negate", "--case", "n=5"}).code, 0) << "any size may be asked for";
  EXPECT_EQ(desk().check({"tiny/negate", "--case", "n=6"}).code, 1);
  EXPECT_EQ(desk().check({"tiny/negate", "--case", "m=6"}).code, 2);
  EXPECT_EQ(desk().grade({"tiny/negate", "--case", "n=2^3"}).tasks.at(0).findings.at(0).case_name, "n=8");
}

TEST_F(Check, BoundsGrowthAndGivesOneResultForAnyNumberOfJobs) {
  desk().write("tiny/negate", solution("if (i == 0) for (unsigned j = 0; j < n; ++j) out[j] = -in[j];"));
  const result::TaskResult task = desk().grade({"tiny/negate"}).tasks.at(0);
  EXPECT_EQ(task.findings.at(0).kind, result::Kind::contract);
  EXPECT_EQ(task.score(), 1);
  EXPECT_EQ(task.findings.at(0).locations.at(0).role, "100% of its kernel's warp instructions");
  EXPECT_EQ(task.findings.at(0).command, "spanlab check tiny/negate --case n=1000 --from mine");
  EXPECT_THAT(desk().check({"tiny/negate", "--case", "n=1000"}).output,
              AllOf(::testing::StartsWith("mine/tiny/negate.cuh:3: error: instruction_span is"),
                    HasSubstr("costs by line (case n=1000)")))
      << "the case that it is compared with runs too";
  EXPECT_EQ(desk().check({"--json", "-j", "1"}).output, desk().check({"--json", "-j", "4"}).output);
}

TEST_F(Check, GradesAgainOnEachSave) {
  process::Child watcher({.program = build::find_kit().prefix / "bin/spanlab",
                          .arguments = {"check", "tiny/negate", "--from", "mine", "--gpu", "off", "--watch"},
                          .folder = desk().path(),
                          .environment = {"SPANLAB_CACHE=" + cache_folder().string()},
                          .inherit_environment = true,
                          .streams = process::Streams::merged,
                          .limits = process::limits::none});
  std::size_t seen = 0;
  const auto next_round = [&] {
    while (!mentions(watcher.output().substr(seen), "Waiting for a save") &&
           watcher.wait_for(process::Descriptor{}, process::Seconds{0.1}) != process::Child::Event::ended) {
    }
    return watcher.output().substr(std::exchange(seen, watcher.output().size()));
  };
  EXPECT_THAT(next_round(), ::testing::ContainsRegex("tiny/negate +passed"));
  // Many editors save a new file, and then rename it.
  replace_file(desk().path() / "mine/tiny/negate.cuh", solution(wrong_from_5), desk().path());
  EXPECT_THAT(next_round(), ::testing::ContainsRegex("\nmine/tiny/negate.cuh:[0-9]+: error: wrong at 5"));
  std::filesystem::remove(desk().path() / "mine/tiny/negate.cuh");
  EXPECT_THAT(next_round(), HasSubstr("is not there"));
  desk().write("tiny/negate", solution(right));
  EXPECT_THAT(next_round(), ::testing::ContainsRegex("tiny/negate +passed"));
}

TEST_F(Check, TakesAFileSavedOnWindowsAndRefusesOneThatIncludesAnother) {
  desk().write("tiny/negate", "\xef\xbb\xbf" + with_replaced(solution(right), {{"\n", "\r\n"}}));
  EXPECT_EQ(desk().check({"tiny/negate"}).code, 0);

  write_file(course() / "answer.cuh", solution(right));
  desk().write("tiny/negate", "#include \"" + (course() / "answer.cuh").string() + "\"\n");
  EXPECT_EQ(desk().grade({"tiny/negate"}).tasks.at(0).findings.at(0).kind, result::Kind::rule);
}

TEST_F(Check, RefusesBadArgumentsWithAHint) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{"check", "tiny/negat"}, "Did you mean `tiny/negate`?"},
      {{"chek"}, "Did you mean `check`?"},
      {{"check", "--from", "nowhere"}, "no such folder"},
      {{"--course", "mine", "check"}, "is no course"},
      {{"check", "--seed", "-1"}, "no whole number"},
      {{"check", "--gpu", "maybe"}, "auto"},
      {{}, "check"}};
  for (const auto& [arguments, hint] : mistakes) {
    const process::Exit exit = run_spanlab(arguments, course());
    EXPECT_EQ(exit.code, 2) << hint;
    EXPECT_EQ(exit.output, "");
    EXPECT_THAT(exit.errors, HasSubstr(hint));
  }
}

}  // namespace
}  // namespace spanlab::cli::testing
