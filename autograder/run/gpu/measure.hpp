/// @file
/// Builds tasks for a GPU, locks the GPU, and runs them on it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "course/plan.hpp"
#include "result/result.hpp"
#include "run/build/builder.hpp"
#include "run/emulated/task_program.hpp"
#include "run/gpu/session.hpp"
#include "timing/gpu_search.hpp"

namespace spanlab::gpu {

struct MeasureOptions {
  course::Sweep sweep;
  bool own_cases = false;  ///< first verify the cases that the emulator ran
  std::string only_case;   ///< if given, verify just this one, and time nothing
  process::Seconds patience = default_patience;
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

/// Asks for review if a task with speed points holds device code from a library that it may not use. The emulator sees
/// only the kernels that run at its own sizes.
std::optional<result::Finding> hidden_library(const build::Build& for_gpu, const course::Task& task);

/// Returns the findings and timings of each submission, all of which gave right answers on the emulator. Throws
/// MachineFault if the GPU fails the kit.
std::vector<result::TaskResult> measure(const build::Builder& builder, const timing::Gpu& gpu,
                                        std::span<const emulated::Submission> submissions,
                                        const MeasureOptions& options);

}  // namespace spanlab::gpu
