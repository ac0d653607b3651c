#include "course/plan.hpp"

#include <gmock/gmock.h>

namespace spanlab::course {
namespace {

using testing::ElementsAre;

Assignment demo() {
  const SizeCap cap{.who = {"slow"}, .inputs = {"giant"}, .size = 2048, .why = "one thread"};
  return {.tasks = {{.name = "slow", .operators = {"affine", "add"}}, {.name = "tuned", .points = {.speed = 4}}},
          .benches = {{.inputs = {"giant"},
                       .operators = {"add", "add64"},
                       .sizes = {1024, 4096, 65'536},
                       .scored = SpeedScale{},
                       .caps = {cap}},
                      {.tasks = {"tuned"}, .inputs = {"even"}, .sizes = {64}, .parameters = {{"repeats", 8}}}}};
}

/// A star marks the points that are scored.
std::vector<std::string> planned(std::size_t task, const Sweep& sweep) {
  const Assignment assignment = demo();
  std::vector<std::string> names;
  for (const BenchPoint& point : plan_points(assignment, assignment.tasks[task], sweep)) {
    names.push_back(point.name + (point.scored ? "*" : "") + (point.note.empty() ? "" : ", " + point.note));
  }
  return names;
}

TEST(Plan, ACapReplacesEveryLargerSizeAndSaysWhy) {
  EXPECT_THAT(planned(0, {}), ElementsAre("giant/add/n=1024", "giant/add/n=2048, capped at this size: one thread",
                                          "giant/add64/n=1024", "giant/add64/n=2048, capped at this size: one thread"));
}

TEST(Plan, ACheckRunsARaggedSizeAndScoresTheLargest) {
  EXPECT_THAT(planned(1, {.sizes = Sweep::Sizes::largest}),
              ElementsAre("giant/add/n=1061", "giant/add/n=65536*", "even/repeats=8/n=38", "even/repeats=8/n=64"));
}

TEST(Plan, APointOfTwoBenchesRunsOnceWithTheScaleOfTheScoredOne) {
  Assignment assignment = demo();
  assignment.benches = {{.inputs = {"none"}, .sizes = {64}},
                        {.inputs = {"none"}, .sizes = {64}, .scored = SpeedScale{}}};
  const std::vector<BenchPoint> points = plan_points(assignment, assignment.tasks[1], {});
  ASSERT_EQ(points.size(), 1U);
  EXPECT_TRUE(points[0].scored && points[0].bench->scored);
}

TEST(Plan, OneSizeReplacesTheManifests) {
  EXPECT_THAT(planned(1, {.only_size = Size{7}}),
              ElementsAre("giant/add/n=7", "giant/add64/n=7", "even/repeats=8/n=7"));
}

TEST(Plan, ATimedBuildHasTheOperatorsOfItsBenchesToo) {
  const Assignment assignment = demo();
  EXPECT_THAT(operators_with_benches(assignment, assignment.tasks[0]), ElementsAre("affine", "add", "add64"));
}

}  // namespace
}  // namespace spanlab::course
