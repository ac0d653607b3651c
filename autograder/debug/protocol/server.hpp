/// @file
/// `spanlab debug --dap`.
#pragma once

namespace spanlab::debug {

/// Speaks the Debug Adapter Protocol on standard input and output until the editor disconnects. Throws InputError if
/// the input is a terminal, or is not that protocol.
void serve();

}  // namespace spanlab::debug
