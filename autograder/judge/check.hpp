/// @file
/// Grades submissions on the emulator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "build/builder.hpp"
#include "judge/task_program.hpp"
#include "result/result.hpp"

namespace spanlab::judge {

struct Progress {
  std::string task_id;
  std::size_t cases_run = 0;
  std::size_t cases = 0;  ///< 0 while the task is being compiled
  bool done = false;
};

struct CheckOptions {
  std::uint64_t seed = 1;
  std::optional<std::string> only_case;
  std::size_t jobs = 0;                              ///< cases at once; 0 for one on each processor
  std::function<void(const Progress&)> on_progress;  ///< called from several threads
};

/// The result depends on the seed, and not on `jobs`. Whatever a submission does costs its own task alone: only a
/// fault of the course (course::InputError) or of the machine throws.
result::Result check(const build::Builder& builder, std::span<const Submission> submissions,
                     const CheckOptions& options);

}  // namespace spanlab::judge
