/// @file
/// Copies the code that runs into a recording, one frame at a time, as it is first reached.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "emulator/observer.hpp"
#include "observers/replay/recording.hpp"

namespace spanlab::replay {

/// Returns the registers that an instruction writes. Those of a call are written at once only if it calls a built-in.
inline std::span<const emulator::Slot> results_at(emulator::Site site) {
  const emulator::Instruction& instruction = site.instruction();
  if (instruction.opcode == Opcode::call) return site.context->function->calls[instruction.target].results;
  return instruction.results();
}

class CodeTable {
 public:
  explicit CodeTable(Code& code) : code_(code) {}

  /// Call it before any site of a launch is looked up.
  void note_module(const emulator::Grid& grid) { modules_[&grid.program] = grid.launch.module; }
  Index site_of(emulator::Site site) { return entry_of(*site.context).first_site + site.pc; }
  /// Returns the site that copies the first of these rows. The others follow it.
  Index first_site_of(const emulator::RowCopy& copy);

 private:
  struct Entry {
    Index frame = 0;
    Index first_site = 0;
    Index first_register = 0;
    Index first_statement = none;
    Index first_argument_site = 0;
    Index first_result_site = 0;
  };

  const Entry& entry_of(const emulator::Context& context);
  void add_statements(const emulator::Context& context, Entry& entry);
  void add_site(emulator::Site place, const Entry& entry);
  void add_passing_sites(const emulator::Context& callee, Entry& entry);
  Operand operand_of(const emulator::Context& context, emulator::Slot slot);
  Line line_of(emulator::SourcePlace place);
  Index function_named(const std::string& name);

  Code& code_;
  std::unordered_map<const emulator::Context*, Entry> entries_;
  std::map<const emulator::Program*, emulator::ModuleId> modules_;
  std::map<std::string, Index, std::less<>> files_;
  std::map<std::string, Index> functions_;
  Index register_count_ = 0;
};

}  // namespace spanlab::replay
