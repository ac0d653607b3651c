/// @file
/// Counts by line of the task's file. They slow the emulator, so only a few cases have them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "course/assignment.hpp"
#include "observers/observation.hpp"
#include "result/result.hpp"

namespace spanlab::emulated {

/// Returns whether `test` represents its input among `cases`: it is the first of the largest cases that run quickly.
bool is_counted_by_line(const grading::Case& test, std::span<const grading::Case> cases);

/// Adds the counts that reports show by line.
void add_to(result::LineCost& line, const observers::LineCounts& counted);

/// Returns the costs in line order. Line 0 holds the rest: the driver, and kernels that a library launched.
result::LineCosts line_costs_of(const course::Task& task, const std::string& case_name,
                                std::span<const observers::LineCounts> observed);

/// Keeps the case with the most instructions, and those with far more contention or bank conflicts.
void keep_costliest_cases(std::vector<result::LineCosts>& cases);

}  // namespace spanlab::emulated
