/// @file
/// Gathers what each case showed into the observations of one task.
#pragma once

#include <span>

#include "run/emulated/case_runner.hpp"

namespace spanlab::emulated {

/// Returns a task's result before anything has run: its name and its source.
result::TaskResult nothing_observed(const Submission& submission);

/// Returns the end of what a case printed, which is what a result keeps.
std::string tail_of(const std::string& output);

/// Adds the outcomes, one for each case, up to the first that stops, and checks their counts against the contract.
void add_outcomes(result::TaskResult& task, const Submission& submission, std::span<const grading::Case> cases,
                  std::span<const CaseOutcome> outcomes);

}  // namespace spanlab::emulated
