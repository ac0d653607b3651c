/// @file
/// Places in running code, and their lines in the source.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "emulator/instruction.hpp"

namespace spanlab::emulator {

class Program;

/// A function, as reached by one chain of calls from a kernel. It stands in for a call stack: two lanes are at the
/// same place when they have the same context and the same instruction.
struct Context {
  Program* program = nullptr;
  const Function* function = nullptr;
  Context* caller = nullptr;
  std::uint32_t call_pc = 0;  ///< in the caller
  std::uint32_t depth = 0;
  FrameSize frame_begin{};
  std::uint32_t local_begin = 0;
  std::uint32_t first_site = 0;
  std::vector<std::vector<Context*>> callees;  ///< by index in Function::calls; several where the call is indirect
};

struct SourcePlace {
  std::string_view file;  ///< empty if no line is known
  std::uint32_t line = 0;
  bool in_library = true;
};

struct Site {
  const Context* context = nullptr;
  std::uint32_t pc = 0;

  [[nodiscard]] const Instruction& instruction() const { return context->function->code[pc]; }
  /// Unique in its program. Program::site() undoes it.
  [[nodiscard]] std::uint32_t number() const { return context->first_site + pc; }
  /// The result of an Opcode::local_address.
  [[nodiscard]] std::uint64_t local_variable_address() const;
  /// The line of the instruction itself, which may be in a header of the toolkit.
  [[nodiscard]] SourcePlace own_place() const;
  /// The user's line that led here through inlining and calls; own_place() if there is none.
  [[nodiscard]] SourcePlace user_place() const;

  friend bool operator==(const Site&, const Site&) = default;
};

/// Whether a thread that runs forward comes to `a` before `b`.
bool comes_before(Site a, Site b);

}  // namespace spanlab::emulator
