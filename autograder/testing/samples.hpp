/// @file
/// Makes up results, for the tests of the code that shows them.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "result/result.hpp"

namespace spanlab::report::samples {

/// Returns a predicted time, which is marked as extrapolated above 2^16.
inline result::Timing predicted(const std::string& input, std::uint64_t n) {
  const auto size = static_cast<double>(n);
  result::Timing row{.case_name = fmt::format("{}/n={}", input, n), .input = input, .n = n};
  row.prediction = {.brent_us = size / 0x1p20,
                    .queued_us = size / 0x1p19,
                    .machine_us = size / 0x1p10,
                    .terms = {{"memory traffic", size / 0x1p10}, {"launches", 3}},
                    .binds = "memory traffic",
                    .advice = "Move fewer bytes.",
                    .counts = {.work = 2 * n, .span = 40, .traffic = 8 * n},
                    .extrapolated = n > 65536,
                    .growth = {{"work", "n"}, {"span", "log n"}, {"traffic", "n"}}};
  row.predicted_us = row.prediction->machine_us;
  row.reference = {"Old GPU", size / 0x1p11, size / 0x1p12, {{"cub", size / 0x1p9}}};
  row.clauses = {{"work <= 4 * n", 4 * size, 2 * size}};
  return row;
}

/// Returns a result of one task, predicted on two inputs at two sizes, with no GPU.
inline result::Result predicted_result() {
  result::TaskResult task{.id = "sums/tree", .status = result::Status::passed, .points = {1, 2}, .max_points = {1, 2}};
  task.timings = {predicted("even", 4096), predicted("even", 1 << 24), predicted("odd", 4096),
                  predicted("odd", 1 << 24)};
  return {.profile = "model", .profile_gpu = "Model GPU", .tasks = {task}};
}

}  // namespace spanlab::report::samples
