/// @file
/// The programs that run on a real GPU. Each is built for the card at hand, on demand, and cached.
#pragma once

#include <filesystem>

#include "build/builder.hpp"
#include "judge/task_program.hpp"

namespace spanlab::gpu {

enum class DeviceDebug : bool { off, on };

/// Safe to use from several threads. A fault in the kit's own sources throws std::runtime_error.
class Programs {
 public:
  /// Builds what all of them share. `architecture` is 90 for sm_90.
  Programs(const build::Builder& builder, unsigned architecture);

  /// A harness around a task, with the driver that the emulator runs.
  [[nodiscard]] build::Build task(const judge::Submission& submission) const;
  /// A harness around the floor and the assignment's peers, if it has any.
  [[nodiscard]] std::filesystem::path yardsticks(const course::Assignment& assignment) const;
  /// The task, its cases and its oracle in one GoogleTest program, for debuggers and profilers.
  [[nodiscard]] build::Build one_process_test(const judge::Submission& submission, std::uint64_t seed,
                                              DeviceDebug debug) const;

 private:
  [[nodiscard]] build::Sources with_harness(build::Sources sources) const;

  const build::Builder& builder_;
  unsigned architecture_;
  std::filesystem::path archive_;
};

}  // namespace spanlab::gpu
