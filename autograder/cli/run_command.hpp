/// @file
/// `spanlab run`: any CUDA program on the emulator.
#pragma once

#include "cli/command.hpp"

namespace spanlab::cli {

Command run_command();

}  // namespace spanlab::cli
