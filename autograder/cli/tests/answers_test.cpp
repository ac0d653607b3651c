/// @file
/// Tests the earlier questions of `scan`, whose answers depend on a student's own code.
#include <gmock/gmock.h>

#include "course/material/variant.hpp"
#include "testing/program.hpp"

namespace spanlab::cli::testing {
namespace {

namespace fs = std::filesystem;
using material::read_variant;
using result::Status;

TEST(EarlierAnswers, StillEarnTheirPoints) {
  const Desk desk;
  for (const std::string task : {"scan/hillis_steele", "scan/blelloch"}) {
    desk.write(task, read_file(kit_course().folder / "solutions" / (task + ".cuh")));
  }
  fs::copy_file(kit_course().folder / "solutions/scan/earlier_answers.toml", desk.path() / "mine/scan/answers.toml");
  const result::Result result = desk.grade({"scan/answers"});
  EXPECT_EQ(result.answers.at(0).id, "scan/hillis_steele_work");
  EXPECT_EQ(result.score(), 2.5);
  EXPECT_EQ(result.max_score(), 2.5);
}

TEST(OwnCounts, DecideWhatIsRight) {
  const Desk desk;
  const auto answers_with = [&](const fs::path& file) {
    desk.write("scan/blelloch", read_variant(kit_course().folder / file).text);
    return desk.grade({"scan/answers"}).answers;
  };
  write_file(desk.path() / "mine/scan/answers.toml", "blelloch_span = n\nblelloch_work_growth = n log n");
  const std::vector<result::Answer> of_a_tree = answers_with("solutions/scan/blelloch.cuh");
  EXPECT_THAT(of_a_tree.at(1).message, ::testing::HasSubstr("8,192 is too high"));
  EXPECT_EQ(of_a_tree.at(2).status, Status::failed);
  EXPECT_EQ(answers_with("solutions/scan/variants/doubling_as_blelloch.edit").at(2).status, Status::passed);
  EXPECT_EQ(answers_with("assignments/scan/blelloch.cuh").at(2).status, Status::not_attempted);
}

}  // namespace
}  // namespace spanlab::cli::testing
