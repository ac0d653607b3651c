/// @file
/// Where the student's host code is, and where it was when it died.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace spanlab::runtime {

/// Writes the calls in progress that lie in the program itself, innermost first, and returns how many.
std::size_t trace_calls(std::span<std::uint64_t> frames);

/// Hears of an access that a page's protection forbids. If it returns true, the access is tried again.
using ProtectionHandler = bool (*)(std::uint64_t address, bool is_write);

/// From now on, a fatal signal or an uncaught exception leaves a CrashRecord before it ends the process.
void record_crashes(ProtectionHandler handler);

}  // namespace spanlab::runtime
