/// @file
/// Runs a task's failed case again, to say where its wrong value came from and to trace it for the report.
#pragma once

#include <cstdint>
#include <span>

#include "run/emulated/task_program.hpp"

namespace spanlab::emulated {

struct FailedRun {
  const Submission& submission;
  const build::EmulatedBuild& build;
  const grading::Grading& grading;
  std::span<const grading::Case> cases;  ///< those that were run
  std::uint64_t seed = 1;
  bool may_shrink = true;
};

/// Does nothing unless `task` has an error in a case. A wrong result is first replaced by one at the smallest n that
/// bisection finds, and then gets its lines. If the emulator fails here, the verdict stands as it was.
void add_failure_history(result::TaskResult& task, const FailedRun& run);

}  // namespace spanlab::emulated
