/// @file
/// Builds the programs that run on a real GPU. Each is built on demand for this machine's card, and cached.
#pragma once

#include <filesystem>

#include "run/build/builder.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::gpu {

enum class DeviceDebug : bool { off, on };

/// Several threads may use one object. An error in the kit's own sources throws std::runtime_error.
class Programs {
 public:
  /// Builds the code that all programs share. `architecture` is 90 for sm_90.
  Programs(const build::Builder& builder, unsigned architecture);

  /// Builds the harness around a task, with the same driver that the emulator runs.
  [[nodiscard]] build::Build task(const emulated::Submission& submission) const;
  /// Builds the harness that times the floor and the assignment's peers.
  [[nodiscard]] std::filesystem::path baseline(const course::Assignment& assignment) const;
  /// Builds the task, its cases and its oracle into one GoogleTest program, for debuggers and profilers.
  [[nodiscard]] build::Build one_process_test(const emulated::Submission& submission, std::uint64_t seed,
                                              DeviceDebug debug) const;

 private:
  [[nodiscard]] build::Sources with_harness(build::Sources sources) const;

  const build::Builder& builder_;
  unsigned architecture_;
  std::filesystem::path archive_;
};

}  // namespace spanlab::gpu
