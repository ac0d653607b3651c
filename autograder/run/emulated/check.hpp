/// @file
/// Runs all of a task's cases on the emulator.
#pragma once

#include <functional>
#include <semaphore>

#include "run/emulated/task_program.hpp"

namespace spanlab::emulated {

struct CheckOptions {
  std::uint64_t seed = 1;
  std::string only_case;                                  ///< empty for all
  std::size_t jobs = 1;                                   ///< cases at once
  std::counting_semaphore<>* emulators = nullptr;         ///< limits how many run at once, over all tasks
  std::function<void(const std::string&)> show_progress;  ///< is called from several threads
};

/// What is observed depends on the seed, and not on `jobs`. Whatever the submission does becomes a finding: only a
/// fault of the course (InputError) or of the machine throws.
result::TaskResult check(const build::Builder& builder, const Submission& submission, const CheckOptions& options);

}  // namespace spanlab::emulated
