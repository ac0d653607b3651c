/// @file
/// The one function that turns what was observed of a task into its status and points.
#pragma once

#include "course/plan.hpp"
#include "result/result.hpp"

namespace spanlab::scoring {

/// Where speed points come from. If from neither source, speed is left out of the maximum too.
struct SpeedSource {
  bool measured = false;   ///< a GPU was used, for this task or for the others that share its maximum
  bool predicted = false;  ///< the instructor awards them from the prediction where nothing was measured
};

struct Rubric {
  course::Points points;
  std::vector<course::BenchPoint> plan;  ///< speed depends on those that are `scored`
  SpeedSource speed;
};

/// Returns the task with its status and points, and with a finding for each time that cannot be scored. It reads no
/// file and no clock, and ignores any points that the task has already.
result::TaskResult score(const Rubric& rubric, result::TaskResult task);

}  // namespace spanlab::scoring
