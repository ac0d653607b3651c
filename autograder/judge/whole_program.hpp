/// @file
/// Any CUDA program, from its sources to what the emulator saw it do.
#pragma once

#include "build/builder.hpp"
#include "judge/emulated_program.hpp"
#include "result/program_run.hpp"

namespace spanlab::judge {

/// Builds the program and runs it to its end under `options.watch`. `output`, if given, receives what it printed,
/// when that is captured. Throws EmulatorFailure, and std::invalid_argument for a file that is no source.
result::ProgramRun run_whole_program(const build::Builder& builder, const build::Sources& sources,
                                     const ProgramOptions& options, std::string* output = nullptr);

}  // namespace spanlab::judge
