/// @file
/// Calls a task on the emulator, for real or dry, and returns what it asked of the device.
#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include "run/emulated/emulated_program.hpp"
#include "run/predicted/launch_series.hpp"

namespace spanlab::predicted {

/// Its text tells the student why there is no prediction: "at n = 2^20 it gives a wrong answer".
struct NoPrediction : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The build and the grading must outlive it. Use it from one thread. A call that goes wrong throws NoPrediction.
class Prober {
 public:
  /// `call_limit` applies to dry runs: see emulated::ProgramOptions.
  Prober(const build::EmulatedBuild& build, const grading::Grading& grading, const runtime::DeviceSize& device,
         std::uint64_t call_limit);

  SampledRun count(const grading::Spec& spec, bool narrows);
  SampledRun run_dry(const grading::Spec& spec, const grading::Outline& outline,
                     std::vector<std::vector<std::byte>> read_backs);

 private:
  const build::EmulatedBuild& build_;
  const grading::Grading& grading_;
  emulated::ProgramOptions options_;
  std::uint64_t dry_call_limit_;
  std::optional<emulated::EmulatedProgram> counted_;
  /// Dry runs have a process of their own, since a task may keep memory from call to call.
  std::optional<emulated::EmulatedProgram> dry_;
};

}  // namespace spanlab::predicted
