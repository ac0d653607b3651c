/// @file
/// The steps from decoded instructions to code that runs fast and reconverges. None of them drops or moves a memory
/// access, so the hazards in a debug build survive.
#pragma once

#include <vector>

#include "emulator/decode/linker.hpp"

namespace spanlab::emulator {

/// Replaces calls of small functions by their code. A debug build reaches every intrinsic through several calls.
void inline_calls(Function& function, Linker& linker);
/// Lays code out so that a join follows both its arms and a loop's exit follows its body. Running the lowest address
/// first then brings diverged lanes together again.
void order_blocks(Function& function);
/// Removes copies, results that nothing reads, and computations on constants, as ptxas would.
void simplify(Function& function, ConstantPool& constants);
/// In place of simplify(), for Decoding::as_written. It removes no instruction, and sets Function::result_registers.
void keep_as_written(Function& function);
/// Sets Instruction::join.
void find_joins(Function& function);
/// Sets MemoryForm::polls.
void find_polling_reads(Function& function);
/// Returns what a computation costs before estimate_machine_costs() has seen its surroundings.
MachineCost machine_cost_of(const ptx::Instruction& computation);
/// Returns a computation's floating-point operations in one lane. Comparisons and conversions are none.
std::uint8_t flops_of(const ptx::Instruction& computation);
/// Sets Instruction::cost.
void estimate_machine_costs(Function& function);
/// Packs registers into as few rows as their lifetimes allow, which keeps a block's registers in the cache.
void allocate_rows(Function& function);

/// Drops the marked instructions and mends the branches.
void remove_instructions(Function& function, const std::vector<bool>& removed);

inline bool same_shape(Slot a, Slot b) {
  return (a.bytes == 0) == (b.bytes == 0) && (a.bytes == sizeof(std::uint64_t)) == (b.bytes == sizeof(std::uint64_t));
}
bool same_shapes(const std::vector<Slot>& a, const std::vector<Slot>& b);
Computation copy_computation(Slot to, Slot from);

/// Calls `visit` with each slot that an instruction reads. Owner is Function, const or not.
template <class Owner, class Step, class Visit>
void for_each_use(Owner& function, Step& instruction, Visit visit) {
  if (instruction.guarded) visit(instruction.guard);
  for (unsigned i = 0; i < instruction.operands.source_count; ++i) visit(instruction.operands.sources[i]);
  if (instruction.opcode == Opcode::call) {
    for (auto& slot : function.calls[instruction.target].arguments) visit(slot);
  }
}

/// The same for each slot that it writes.
template <class Owner, class Step, class Visit>
void for_each_definition(Owner& function, Step& instruction, Visit visit) {
  for (unsigned i = 0; i < instruction.operands.result_count; ++i) visit(instruction.operands.results[i]);
  if (instruction.opcode == Opcode::call) {
    for (auto& slot : function.calls[instruction.target].results) visit(slot);
  }
}

}  // namespace spanlab::emulator
