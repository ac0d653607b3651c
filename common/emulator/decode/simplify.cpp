#include <algorithm>
#include <optional>

#include "emulator/decode/flow_graph.hpp"
#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

template <class T>
void copy_row(const Computation& copy, const Registers& registers, LaneMask lanes) {
  T* to = registers.row<T>(copy.results[0]);
  const T* from = registers.row<T>(copy.sources[0]);
  if (to != from) assign_lanes(to, from, lanes);
}

void copy_predicate(const Computation& copy, const Registers& registers, LaneMask lanes) {
  registers.set_predicate(copy.results[0], registers.predicate(copy.sources[0]), lanes);
}

/// Marks the registers that are written in one place, which every read comes after. Such a register can be replaced,
/// wherever it is read, by whatever fixed value it was given.
std::vector<bool> fixed_registers(const Function& function) {
  const std::vector<Lifetime> lives = lifetimes(function);
  std::vector<unsigned> definitions(function.register_count);
  for (const Instruction& instruction : function.code) {
    for_each_definition(function, instruction, [&](Slot slot) { ++definitions[slot.offset]; });
  }
  std::vector<bool> fixed(function.register_count);
  for (std::size_t reg = 0; reg < fixed.size(); ++reg) fixed[reg] = definitions[reg] == 1 && !lives[reg].live_on_entry;
  for (const Slot slot : function.parameters) fixed[slot.offset] = definitions[slot.offset] == 0;
  return fixed;
}

void fold_copies_and_constants(Function& function, ConstantPool& constants) {
  const std::vector<bool> fixed = fixed_registers(function);
  const auto is_fixed = [&](Slot slot) { return !is_register(slot) || fixed[slot.offset]; };
  const auto is_constant = [](Slot slot) { return slot.bank == Bank::constant; };
  std::vector<std::optional<Slot>> aliases(function.register_count);
  const auto resolve = [&](Slot& slot) {
    if (!is_register(slot)) return;
    if (const std::optional<Slot> alias = aliases[slot.offset]) {
      slot = {alias->offset, alias->bank, slot.bytes, slot.negated != alias->negated};
    }
  };

  std::vector<bool> removed(function.code.size());
  for (std::size_t place = 0; place < function.code.size(); ++place) {
    Instruction& instruction = function.code[place];
    for_each_use(function, instruction, resolve);
    if (instruction.opcode != Opcode::compute || instruction.guarded) continue;
    if (!std::ranges::all_of(instruction.results(), is_fixed)) continue;
    if (instruction.is_copy && is_fixed(instruction.sources()[0])) {
      aliases[instruction.results()[0].offset] = instruction.sources()[0];
      removed[place] = true;
    } else if (std::ranges::all_of(instruction.sources(), is_constant)) {
      for_each_definition(function, instruction, [&](Slot& slot) {
        const Slot row = constants.fresh(slot.bytes);
        aliases[slot.offset] = row;
        slot = row;
      });
      function.prologue.push_back(instruction.operands);
      removed[place] = true;
    }
  }
  // Where a loop has two entries, a read may stand before the write in the order of the code.
  for (std::size_t round = 0; round < 2; ++round) {
    for (Instruction& instruction : function.code) for_each_use(function, instruction, resolve);
    std::ranges::for_each(function.results, resolve);
  }
  remove_instructions(function, removed);
}

/// Marks the computations whose results nothing reads. An atomic whose result nothing reads loses the result, and so
/// becomes a reduction, as it does on a GPU.
std::vector<bool> find_unread_results(Function& function) {
  std::vector<unsigned> reads(function.register_count);
  const auto count = [&](Slot slot) {
    if (is_register(slot)) ++reads[slot.offset];
  };
  for (const Instruction& instruction : function.code) for_each_use(function, instruction, count);
  std::ranges::for_each(function.results, count);

  std::vector<bool> removed(function.code.size());
  for (std::size_t place = function.code.size(); place-- > 0;) {
    Instruction& instruction = function.code[place];
    if (std::ranges::any_of(instruction.results(), [&](Slot slot) { return reads[slot.offset] != 0; })) continue;
    if (instruction.opcode == Opcode::atomic) instruction.operands.result_count = 0;
    if (instruction.opcode != Opcode::compute && instruction.opcode != Opcode::local_address) continue;
    removed[place] = true;
    for_each_use(function, instruction, [&](Slot slot) {
      if (is_register(slot)) --reads[slot.offset];
    });
  }
  return removed;
}

}  // namespace

Computation copy_computation(Slot to, Slot from) {
  Handler handler = to.bank == Bank::wide ? copy_row<std::uint64_t> : copy_row<std::uint32_t>;
  if (to.bank == Bank::predicate) handler = copy_predicate;
  return {handler, {to}, {from}, 1, 1, Flow::bitwise};
}

void simplify(Function& function, ConstantPool& constants) {
  fold_copies_and_constants(function, constants);
  remove_instructions(function, find_unread_results(function));
}

void keep_as_written(Function& function) {
  // The race check tells a reduction from other atomics, so these must be the same as in simplified code.
  find_unread_results(function);
  for (const Instruction& instruction : function.code) {
    std::vector<std::uint32_t>& numbers = function.result_registers.emplace_back();
    for (const Slot slot : instruction.results())
      numbers.push_back(slot.offset - function.ptx_places[instruction.origin].first_register);
  }
}

}  // namespace spanlab::emulator
