/// @file
/// `spanlab check`.
#pragma once

#include "cli/command.hpp"
#include "result/result.hpp"

namespace spanlab::cli {

Command check_command();

/// A task that needs review outweighs one that failed.
ExitStatus exit_status_of(const result::Result& result);

}  // namespace spanlab::cli
