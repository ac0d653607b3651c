/// @file
/// What was observed of one task on a GPU.
#pragma once

#include "course/plan.hpp"
#include "result/result.hpp"

namespace spanlab::gpu {

struct Row {
  course::BenchPoint point;
  result::Timing timing;  ///< if it has no measured time, its note says why
};

struct TaskTimings {
  std::vector<Row> rows;
  std::vector<result::Finding> findings;
};

}  // namespace spanlab::gpu
