/// @file
/// Builds any CUDA program, runs it on the emulator, and reports what it did.
#pragma once

#include "result/program_run.hpp"
#include "run/build/builder.hpp"
#include "run/emulated/emulated_program.hpp"
#include "run/emulated/recorded_run.hpp"

namespace spanlab::emulated {

/// Builds the program and runs it to its end under `options.watch`. `output`, if given, receives what it printed, when
/// that is captured. Throws EmulatorFailure, and std::invalid_argument for a file that is not a source.
result::ProgramRun run_whole_program(const build::Builder& builder, const build::Sources& sources,
                                     const ProgramOptions& options, std::string* output = nullptr);

/// The arguments of `spanlab run`.
struct RunRequest {
  std::vector<std::string> files;
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;
  std::vector<std::string> program_arguments;
  /// What take_nvcc_flags() found. Plain nvcc's standard comes first, and then the kit's own.
  build::Sources nvcc_options{.nvcc_flags = {"--extended-lambda", "--expt-relaxed-constexpr"},
                              .standards = {"", "c++20"}};
  std::uint64_t seed = 1;
  std::uint64_t step_limit = std::uint64_t{1} << 32;
  std::uint64_t host_seconds = 60;
  bool no_checks = false;
  bool json = false;
};

/// Runs a program of the user's own, in their terminal, with notes on its progress if it is long.
/// Throws InputError for a file or folder that cannot be used.
result::ProgramRun run_users_program(const RunRequest& request);

/// A program of the user's own, built once, and recorded as often as needed.
class RecordableProgram {
 public:
  /// Throws InputError for a file or folder that cannot be used.
  explicit RecordableProgram(RunRequest request);

  [[nodiscard]] const build::EmulatedBuild& build() const { return build_; }
  /// Runs the debug build with no standard input, and captures its output. If the program did not build, the result has
  /// only the compiler's findings. Throws EmulatorFailure.
  [[nodiscard]] RecordedRun record(const replay::Selection& selection) const;

 private:
  RunRequest request_;
  build::EmulatedBuild build_;
};

}  // namespace spanlab::emulated
