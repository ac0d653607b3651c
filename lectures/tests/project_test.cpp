/// @file
/// Checks that the rubric in the project's brief is the one by which `grade` adds up the marks.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "testing/program.hpp"
#include "words.hpp"

namespace spanlab::lectures {
namespace {

TEST(Project, FullMarksInEachRowOfTheRubricGiveATeam100) {
  std::string columns = "id";
  std::string marks = "blur";
  const std::string rubric = split(read_file(checkout() / "lectures/project.md"), "\n## Rubric").at(1);
  for (const std::string& line : split(rubric, "\n")) {
    if (!line.starts_with("| `")) continue;
    columns += "," + split(line, "`").at(1);
    marks += "," + split(line, " | ").at(1);
  }
  const TempFolder folder;
  write_file(folder.path() / "projects/0071/report.md", "# Blur\n");
  write_file(folder.path() / "teams.csv", "id,group\n0071,blur\n0072,blur\n");
  write_file(folder.path() / "marks.csv", fmt::format("{}\n{}\n", columns, marks));

  const std::filesystem::path project = checkout() / "solutions/lectures/project";
  const process::Exit exit = cli::testing::run_spanlab(
      {"grade", "projects", "project", "--course", project, "--policy", project / "policy.toml", "--groups",
       "teams.csv", "--marks", "marks.csv", "--out", "out"},
      folder.path());
  ASSERT_TRUE(exit.succeeded()) << exit.errors;
  EXPECT_THAT(exit.output, ::testing::HasSubstr("median 100 of 100"));
  EXPECT_THAT(read_file(folder.path() / "out/grades.csv"), ::testing::ContainsRegex("\n0072,.*,100\r?\n"));
}

}  // namespace
}  // namespace spanlab::lectures
