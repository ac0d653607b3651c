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

/// Blocks are sampled only if the buffers have at most this many bytes. Scratch memory may take twice as many again.
constexpr std::uint64_t most_sampled_bytes = std::uint64_t{5} << 30;

/// The build and the grading must outlive it. Use it from one thread. A call that goes wrong throws NoPrediction.
class Prober {
 public:
  /// `call_limit` applies to dry runs: see emulated::ProgramOptions.
  Prober(const build::EmulatedBuild& build, const grading::Grading& grading, const runtime::DeviceSize& device,
         std::uint64_t call_limit);

  SampledRun count(const grading::Spec& spec, bool narrows);
  SampledRun run_dry(const grading::Spec& spec, const grading::Outline& outline,
                     std::vector<std::vector<std::byte>> read_backs);
  /// Runs dry, but for a few blocks of each launch. A block that takes over `block_steps` leaves the trace lacking.
  SampledRun sample_blocks(const grading::Spec& spec, const grading::Outline& outline,
                           const runtime::Sampling& sampling, std::uint64_t block_steps);

 private:
  /// Starts `program` if need be, and traces one call of the host code.
  SampledRun run_host_code(std::optional<emulated::EmulatedProgram>& program, const grading::Spec& spec,
                           const grading::Outline& outline, const runtime::Tracing& tracing,
                           const observers::Watch& watch);

  const build::EmulatedBuild& build_;
  const grading::Grading& grading_;
  emulated::ProgramOptions options_;
  std::uint64_t dry_call_limit_;
  std::optional<emulated::EmulatedProgram> counted_;
  /// Dry runs have a process of their own, since a task may keep memory from call to call.
  std::optional<emulated::EmulatedProgram> dry_;
  std::optional<emulated::EmulatedProgram> sampled_;
};

}  // namespace spanlab::predicted
