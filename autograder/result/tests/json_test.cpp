#include "result/json.hpp"

#include <gmock/gmock.h>

namespace spanlab::result {
namespace {

using ::testing::HasSubstr;

constexpr const char* least_result = R"({"format": 1, "seed": 9, "from_a_later_kit": true, "tasks": [{
  "id": "scan/blelloch", "status": "failed", "max_points": {"correct": 2, "contract": 2, "speed": 3},
  "points": {"correct": 2, "contract": 0, "speed": null},
  "findings": [{"kind": "contract", "severity": "error", "case": "c", "message": "m",
                "locations": [{"file": "blelloch.cuh", "line": 14}]}],
  "costs": [{"case": "c", "input": "uniform", "n": 65536, "work": 983041, "span": 16, "variables": {"m": 3}}],
  "timings": [{"case": "c", "input": "uniform", "n": 16777216, "predicted_us": 1500.5, "measured_us": null}]}]})";

TEST(ResultJson, ReadsThePublicFields) {
  const Result result = from_json(least_result);
  EXPECT_EQ(result.seed, 9);
  const TaskResult& task = result.tasks.at(0);
  EXPECT_EQ(task.status, Status::failed);
  EXPECT_EQ(task.score(), 2);
  EXPECT_EQ(task.max_score(), 4);
  EXPECT_EQ(task.findings.at(0).kind, Kind::contract);
  EXPECT_EQ(task.findings.at(0).locations.at(0).line, 14);
  EXPECT_EQ(task.costs.at(0).counts.work, 983041);
  EXPECT_EQ(task.costs.at(0).variables.at("m"), 3);
  EXPECT_EQ(task.timings.at(0).predicted_us, 1500.5);
  EXPECT_EQ(task.timings.at(0).measured_us, std::nullopt);
}

TEST(ResultJson, WritesWhatItReads) {
  const std::string text = to_json(from_json(least_result));
  EXPECT_THAT(text, ::testing::StartsWith("{\n  \"format\": 1,\n  \"score\": 2,\n  \"max_score\": 4,\n  \"seed\": 9,"));
  EXPECT_THAT(text, HasSubstr("\"measured_us\": null"));
  EXPECT_EQ(to_json(from_json(text)), text);
}

TEST(ResultJson, GivesNoScoreForReviewAndSurvivesAnyOutput) {
  const std::string text = to_json({.tasks = {{.status = Status::needs_review, .output = "\xff"}}});
  EXPECT_THAT(text, HasSubstr("\"score\": null"));
  EXPECT_EQ(from_json(text).tasks.at(0).output, "\ufffd");
}

TEST(ResultJson, RefusesWhatIsNoResult) {
  for (const char* text : {"", "[]", R"({"format": 2})", R"({"format": 1, "tasks": 3})",
                           R"({"format": 1, "tasks": [3]})", R"({"format": 1, "tasks": [{"status": "fine"}]})"}) {
    EXPECT_THROW(from_json(text), std::invalid_argument) << text;
  }
}

}  // namespace
}  // namespace spanlab::result
