/// @file
/// From what each case showed to a task's findings, status and points.
#pragma once

#include <span>

#include <spanlab/grading.hpp>

#include "judge/case_runner.hpp"
#include "judge/task_program.hpp"
#include "result/result.hpp"

namespace spanlab::judge {

/// A task's result before anything has run: not attempted, with no points.
result::TaskResult blank_result(const Submission& submission);

/// Adds the outcomes, one for each case, up to the first that stops; holds them against the contract; and settles.
void conclude(result::TaskResult& task, const Submission& submission, std::span<const grading::Case> cases,
              std::span<const CaseOutcome> outcomes);

/// Sets the status and points of an attempted task from its findings. Call it again after adding one. Speed points
/// that have been set are kept only if the answers are right.
void settle(result::TaskResult& task);

}  // namespace spanlab::judge
