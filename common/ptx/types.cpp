#include <algorithm>
#include <array>

#include "ptx/module.hpp"

namespace spanlab::ptx {
namespace {

struct TypeFacts {
  std::string_view name;
  std::size_t bytes;
};

// In the order of Type.
// clang-format off
constexpr auto type_facts = std::to_array<TypeFacts>({
    {"pred", 1},
    {"b8", 1}, {"b16", 2}, {"b32", 4}, {"b64", 8}, {"b128", 16},
    {"u8", 1}, {"u16", 2}, {"u32", 4}, {"u64", 8},
    {"s8", 1}, {"s16", 2}, {"s32", 4}, {"s64", 8},
    {"f16", 2}, {"f16x2", 4}, {"bf16", 2}, {"bf16x2", 4}, {"f32", 4}, {"f64", 8},
});
// clang-format on
static_assert(type_facts.size() == static_cast<std::size_t>(Type::f64) + 1);

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  const auto* found = std::ranges::find(type_facts, name, &TypeFacts::name);
  if (found == type_facts.end()) return std::nullopt;
  return static_cast<Type>(found - type_facts.begin());
}

std::size_t size_of(Type type) { return type_facts[static_cast<std::size_t>(type)].bytes; }

bool is_signed(Type type) { return type >= Type::s8 && type <= Type::s64; }

bool is_float(Type type) { return type >= Type::f16; }

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::vector<Type> Instruction::types() const {
  std::vector<Type> found;
  for (const std::string& modifier : modifiers) {
    if (const std::optional<Type> type = type_named(modifier)) found.push_back(*type);
  }
  return found;
}

std::string Instruction::spelling() const {
  std::string text = opcode;
  for (const std::string& modifier : modifiers) text.append(".").append(modifier);
  return text;
}

}  // namespace spanlab::ptx
