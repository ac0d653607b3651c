// PTX is not what a GPU runs. This estimates what ptxas makes of each instruction, for the machine model.
#include <algorithm>
#include <initializer_list>
#include <span>
#include <string_view>

#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

/// ptxas replaces a branch round so few instructions by a guard on each.
constexpr unsigned most_guarded_steps = 7;

bool is_one_of(std::string_view opcode, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::count(opcodes, opcode) > 0;
}

bool is_loop_latch(const Function& function, std::uint32_t place) {
  return function.code[place].opcode == Opcode::branch && function.code[place].target <= place;
}

/// Moves the cost of what is the same in every round to the instruction before the loop.
void hoist_invariants(Function& function, std::uint32_t header, std::uint32_t latch) {
  const std::span<Instruction> body = std::span(function.code).subspan(header, latch - header);
  std::vector<unsigned> definitions(function.register_count);
  for (const Instruction& instruction : body) {
    for_each_definition(function, instruction, [&](Slot slot) { ++definitions[slot.offset]; });
  }
  for (Instruction& instruction : body) {
    bool is_invariant = instruction.opcode == Opcode::compute;
    for_each_use(function, instruction,
                 [&](Slot slot) { is_invariant &= !is_register(slot) || definitions[slot.offset] == 0; });
    for_each_definition(function, instruction, [&](Slot slot) { is_invariant &= definitions[slot.offset] == 1; });
    if (!is_invariant) continue;
    for_each_definition(function, instruction, [&](Slot slot) { definitions[slot.offset] = 0; });
    if (header > 0) function.code[header - 1].cost += instruction.cost;
    instruction.cost = {0, 0};
  }
}

bool becomes_guards(const Function& function, std::uint32_t place) {
  const Instruction& branch = function.code[place];
  if (branch.opcode != Opcode::branch || branch.target <= place) return false;
  unsigned steps = 0;
  for (std::uint32_t skipped = place + 1; skipped < branch.target; ++skipped) {
    const Instruction& instruction = function.code[skipped];
    if (is_loop_latch(function, skipped) || instruction.opcode == Opcode::exchange) return false;
    steps += instruction.cost.steps;
  }
  return steps <= most_guarded_steps;
}

}  // namespace

MachineCost machine_cost_of(const ptx::Instruction& computation) {
  const std::string_view opcode = computation.opcode;
  const bool is_wide = computation.has("s64") || computation.has("u64") || computation.has("b64");
  if (is_one_of(opcode, {"div", "rem"}) && !computation.has("approx")) return {steps_of_a_division, 0};
  // These become part of the instruction that uses them.
  if (is_one_of(opcode, {"cvta", "mov"}) || computation.has("pred") || (opcode == "mul" && computation.has("wide")) ||
      (is_wide && is_one_of(opcode, {"cvt", "shl"}))) {
    return {0, 0};
  }
  // The machine works on 32 bits at a time.
  const std::uint16_t steps = is_wide ? 2 : 1;
  const bool is_arithmetic = is_one_of(opcode, {"add", "sub", "mul", "mad", "fma", "shl"});
  return {steps, is_arithmetic ? std::uint16_t{0} : steps};
}

std::uint8_t flops_of(const ptx::Instruction& computation) {
  if (std::ranges::none_of(computation.types(), ptx::is_float)) return 0;
  const std::uint8_t values = computation.has("f16x2") || computation.has("bf16x2") ? 2 : 1;
  if (is_one_of(computation.opcode, {"fma", "mad"})) return 2 * values;
  return is_one_of(computation.opcode, {"add", "sub", "mul", "div", "rcp", "sqrt", "rsqrt"}) ? values : 0;
}

void estimate_machine_costs(Function& function) {
  const auto size = static_cast<std::uint32_t>(function.code.size());
  for (Instruction& instruction : function.code) {
    if (instruction.is_copy || instruction.opcode == Opcode::application) instruction.cost = {0, 0};
  }
  for (std::uint32_t place = 0; place < size; ++place) {
    if (is_loop_latch(function, place)) hoist_invariants(function, function.code[place].target, place);
  }
  for (std::uint32_t place = size; place-- > 0;) {
    if (becomes_guards(function, place)) function.code[place].cost = {0, 0};
  }
}

}  // namespace spanlab::emulator
