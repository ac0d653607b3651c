/// @file
/// Counts the points of a benchmark on the emulator.
#pragma once

#include <cstdint>

#include "course/plan.hpp"
#include "result/result.hpp"
#include "run/build/builder.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::emulated {

/// The largest Bulk::weight that a sweep counts, and the largest that is counted if it is asked for alone.
constexpr std::uint64_t largest_counted_in_sweep = std::uint64_t{1} << 16;
constexpr std::uint64_t largest_counted_alone = std::uint64_t{1} << 20;

/// Counts the sweep's points, halving those that are too large. The answers are compared and the rules applied, but no
/// hazard is looked for and the contract is not checked.
result::TaskResult count_sweep(const build::Builder& builder, const Submission& submission, const course::Sweep& sweep);

}  // namespace spanlab::emulated
