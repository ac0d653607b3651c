#include "scoring/score.hpp"

#include <gtest/gtest.h>

namespace spanlab::scoring {
namespace {

using result::Cause;
using result::Status;

/// A right task with 2 + 3 + 4 points, whose one scored case has a floor of 60 us.
struct Score : testing::Test {
  Score() { task.timings[0].prediction.emplace().floor_us = 60; }

  [[nodiscard]] std::optional<double> speed(SpeedSource source) const {
    return score({{2, 3, 4}, plan, source}, task).points.speed;
  }

  course::Bench bench{.scored = course::SpeedScale{0.25, 0.85}};
  std::vector<course::BenchPoint> plan{{"flat/n=64", {.input = "flat", .n = 64}, &bench, true}};
  result::TaskResult task{.timings = {{.case_name = "flat/n=64", .n = 64, .floor_us = 60}}, .attempted = true};
};

TEST_F(Score, OnlyTheStudentsCodeCostsPoints) {
  for (const Cause cause : {Cause::kit, Cause::machine, Cause::upload}) {
    task.findings = {undecided(cause, "why")};
    EXPECT_EQ(score({{2, 3, 4}}, task).status, Status::needs_review);
    EXPECT_EQ(score({{2, 3, 4}}, task).score(), std::nullopt);
  }
  task.findings = {{.kind = result::Kind::crash}};
  EXPECT_EQ(score({{2, 3, 4}}, task).score(), 0);
}

TEST_F(Score, SpeedRisesWithoutAStepBetweenTheEndsOfTheScale) {
  task.timed = true;
  for (const auto& [fraction, points] : {std::pair(0.1, 0.0), {0.26, 0.1}, {0.7, 3.0}, {1.05, 4.0}}) {
    task.timings[0].measured_us = 60 / fraction;
    EXPECT_EQ(speed({.measured = true}), points) << fraction;
  }
  task.timings[0].measured_us = 30;
  EXPECT_EQ(speed({.measured = true}), std::nullopt);
}

TEST_F(Score, APredictionEarnsSpeedOnlyIfAskedForAndBelievable) {
  task.timings[0].prediction->machine_us = 60 / 0.55;
  EXPECT_EQ(speed({}), std::nullopt);
  EXPECT_EQ(speed({.predicted = true}), 2);
  task.timings[0].prediction->low_us = 40;
  task.timings[0].prediction->high_us = 200;
  EXPECT_EQ(speed({.predicted = true}), std::nullopt) << "the range is too wide";
  task.timings[0].prediction->high_us = 150;
  task.timings[0].prediction->terms = {{"memory traffic", 58}, {"instruction issue", 57}, {"launches", 2}};
  EXPECT_EQ(speed({.predicted = true}), 4) << "the terms may overlap perfectly";
  task.timings[0].prediction->machine_us = 30;
  EXPECT_EQ(speed({.predicted = true}), std::nullopt);
  task.timings[0].prediction.reset();
  EXPECT_EQ(speed({.predicted = true}), std::nullopt);
  task.timed = true;
  task.timings[0].measured_us = 60;
  EXPECT_EQ(speed({.measured = true, .predicted = true}), 4);
}

}  // namespace
}  // namespace spanlab::scoring
