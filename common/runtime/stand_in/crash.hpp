/// @file
/// Where the student's host code is, and where it was when it died.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace spanlab::runtime {

/// Writes the calls in progress that lie in the program itself, innermost first, and returns how many.
std::size_t trace_calls(std::span<std::uint64_t> frames);

/// Whether the processor can stop a program after one instruction.
#ifdef __x86_64__
constexpr bool can_step = true;
#else
constexpr bool can_step = false;
#endif

enum class AfterFault : std::uint8_t { crash, go_on, step };

struct ProtectionHandler {
  /// Hears of an access that a page's protection forbids. Unless the answer is a crash, the access is tried again.
  AfterFault (*on_fault)(std::uint64_t address, bool is_write) = nullptr;
  /// The instruction for which on_fault asked for a step has run.
  void (*on_step)() = nullptr;
};

/// From now on, a fatal signal or an uncaught exception leaves a CrashRecord before it ends the process.
void record_crashes(ProtectionHandler handler);

}  // namespace spanlab::runtime
