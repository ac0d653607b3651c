/// @file
/// Runs a task again after it has failed, to say more about the failure. Nothing here changes a verdict.
#pragma once

#include <span>
#include <string>

#include "run/emulated/case_runner.hpp"

namespace spanlab::emulated {

/// Gives each broken upper bound the lines that have its cost, in the smallest of `cases` that broke it.
void add_costly_lines(result::TaskResult& task, const Submission& submission, CaseRunner& runner,
                      std::span<const grading::Case> cases);

/// Makes `guess` the advice on the wrong result of the case `failed`, if the first larger one of `cases` that is wrong
/// too leads to the same guess.
void add_guess_if_confirmed(result::TaskResult& task, const grading::Case& failed, const std::string& guess,
                            CaseRunner& runner, std::span<const grading::Case> cases);

}  // namespace spanlab::emulated
