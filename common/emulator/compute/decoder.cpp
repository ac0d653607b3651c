#include "emulator/compute/decoder.hpp"

#include <algorithm>
#include <array>

namespace spanlab::emulator::compute {

Decoder::Decoder(const ptx::Instruction& instruction, OperandBinder& binder)
    : instruction_(instruction),
      binder_(binder),
      remaining_(instruction.modifiers.begin(), instruction.modifiers.end()) {}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= instruction_.operands.size()) fail("has too few operands");
  return instruction_.operands[index];
}

bool Decoder::take(std::string_view modifier) { return std::erase(remaining_, modifier) > 0; }

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  for (unsigned place = 0; place < modifiers.size(); ++place) {
    if (take(std::data(modifiers)[place])) return place;
  }
  return std::nullopt;
}

unsigned Decoder::require_one_of(std::initializer_list<std::string_view> modifiers) {
  const std::optional<unsigned> place = take_one_of(modifiers);
  if (!place) refuse();
  return *place;
}

Type Decoder::next_type(TypeSet allowed) {
  for (auto modifier = remaining_.begin(); modifier != remaining_.end(); ++modifier) {
    const std::optional<Type> type = ptx::type_named(*modifier);
    if (!type) continue;
    if (!allowed.contains(*type)) break;
    remaining_.erase(modifier);
    return *type;
  }
  refuse();
}

Type Decoder::take_type(TypeSet allowed) { return options.type = options.source_type = next_type(allowed); }

bool Decoder::take_rounding() {
  const std::optional<unsigned> rounding = take_one_of({"rn", "rz", "rm", "rp"});
  options.rounding = static_cast<Rounding>(rounding.value_or(0));
  return rounding.has_value();
}

Computation Decoder::begin(Handler handler, std::size_t operand_count) const {
  if (!remaining_.empty()) refuse();
  if (instruction_.operands.size() != operand_count) fail("takes " + std::to_string(operand_count) + " operands");
  return {.execute = handler, .options = std::bit_cast<std::uint32_t>(options)};
}

Computation Decoder::bind(Handler handler, Type result, std::span<const Type> sources) const {
  Computation computation = begin(handler, 1 + sources.size());
  add_result(computation, binder_.result(operand(0), result));
  for (std::size_t i = 0; i < sources.size(); ++i) add_source(computation, binder_.source(operand(1 + i), sources[i]));
  return computation;
}

Computation Decoder::bind_alike(Handler handler, std::size_t source_count) const {
  const std::array types{options.type, options.type, options.type};
  return bind(handler, options.type, std::span(types).first(source_count));
}

void Decoder::refuse() const { throw Unsupported("the instruction `" + instruction_.spelling() + "`"); }

void Decoder::fail(const std::string& problem) const {
  throw ptx::SyntaxError(instruction_.text_line, "`" + instruction_.spelling() + "` " + problem);
}

}  // namespace spanlab::emulator::compute
