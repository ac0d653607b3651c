#include "emulator/compute/computation.hpp"

#include <algorithm>

#include "emulator/compute/decoder.hpp"

namespace spanlab::emulator {
namespace {

using compute::Rule;

const Rule* find_in(std::initializer_list<std::span<const Rule>> tables, std::string_view opcode) {
  for (const std::span<const Rule> table : tables) {
    const auto found = std::ranges::find(table, opcode, &Rule::opcode);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

const Rule* find_rule(const ptx::Instruction& instruction) {
  using namespace compute;
  const Rule* general = find_in({move_rules(), integer_rules(), logic_rules(), comparison_rules(), conversion_rules(),
                                 bit_field_rules(), special_integer_rules()},
                                instruction.opcode);
  const Rule* floating = find_in({floating_point_rules()}, instruction.opcode);
  if (general == nullptr || floating == nullptr) return general == nullptr ? floating : general;
  return std::ranges::any_of(instruction.types(), ptx::is_float) ? floating : general;
}

}  // namespace

std::optional<Computation> decode_computation(const ptx::Instruction& instruction, OperandBinder& binder) {
  const Rule* rule = find_rule(instruction);
  if (rule == nullptr) return std::nullopt;
  compute::Decoder decoder(instruction, binder);
  return rule->decode(decoder);
}

}  // namespace spanlab::emulator
