/// @file
/// The emulator's half of a benchmark.
#pragma once

#include <cstdint>

#include "build/builder.hpp"
#include "gpu/plan.hpp"
#include "judge/task_program.hpp"
#include "result/result.hpp"

namespace spanlab::gpu {

/// The largest size that a sweep counts, and the largest that is counted if it is asked for alone.
constexpr std::uint64_t largest_counted_in_sweep = std::uint64_t{1} << 16;
constexpr std::uint64_t largest_counted_alone = std::uint64_t{1} << 20;

/// Counts the sweep's points, halving those that are too large. The answers are compared and the rules applied, but no
/// hazard is looked for and no contract held: so the result has a status, and no points.
result::TaskResult count_sweep(const build::Builder& builder, const judge::Submission& submission,
                               const grading::Grading& grading, const Sweep& sweep);

}  // namespace spanlab::gpu
