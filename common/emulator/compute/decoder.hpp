/// @file
/// What the rules for each opcode use to read an instruction.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/compute/computation.hpp"
#include "emulator/compute/handlers.hpp"

namespace spanlab::emulator::compute {

using ptx::Type;

class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<Type> types) {
    for (const Type type : types) members_ |= bit(type);
  }
  [[nodiscard]] constexpr bool contains(Type type) const { return (members_ & bit(type)) != 0; }
  constexpr TypeSet operator|(TypeSet other) const {
    other.members_ |= members_;
    return other;
  }

 private:
  static constexpr std::uint32_t bit(Type type) { return 1U << static_cast<unsigned>(type); }
  std::uint32_t members_ = 0;
};

constexpr TypeSet bit_types{Type::b16, Type::b32, Type::b64};
constexpr TypeSet signed_types{Type::s16, Type::s32, Type::s64};
constexpr TypeSet integer_types = signed_types | TypeSet{Type::u16, Type::u32, Type::u64};
constexpr TypeSet long_integer_types{Type::u32, Type::s32, Type::u64, Type::s64};
constexpr TypeSet word_types{Type::u32, Type::s32};
constexpr TypeSet real_types{Type::f32, Type::f64};
constexpr TypeSet half_types{Type::f16, Type::bf16};
constexpr TypeSet packed_half_types{Type::f16x2, Type::bf16x2};
constexpr TypeSet float_types = real_types | half_types | packed_half_types;

/// For Computation::steering.
constexpr std::uint8_t second_steers = 0b0010;
constexpr std::uint8_t third_steers = 0b0100;
constexpr std::uint8_t fourth_steers = 0b1000;

/// A rule takes the modifiers that it understands. Any that is left over makes the form unsupported, so none is ever
/// ignored.
class Decoder {
 public:
  Decoder(const ptx::Instruction& instruction, OperandBinder& binder);

  [[nodiscard]] const std::string& opcode() const { return instruction_.opcode; }
  [[nodiscard]] OperandBinder& binder() const { return binder_; }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;

  bool take(std::string_view modifier);
  /// The place in the list of the first that is present.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> modifiers);
  unsigned require_one_of(std::initializer_list<std::string_view> modifiers);
  /// The next type in the order written.
  Type next_type(TypeSet allowed);
  /// The same, and makes it Options::type.
  Type take_type(TypeSet allowed);
  /// Says whether one of .rn, .rz, .rm and .rp was there.
  bool take_rounding();

  /// A computation with the options so far and no operands yet, once modifiers and operand count are found right.
  [[nodiscard]] Computation begin(Handler handler, std::size_t operand_count) const;
  /// The usual shape: one result, then the sources.
  [[nodiscard]] Computation bind(Handler handler, Type result, std::span<const Type> sources) const;
  [[nodiscard]] Computation bind(Handler handler, Type result, std::initializer_list<Type> sources) const {
    return bind(handler, result, std::span(sources));
  }
  /// A result and sources that are all of Options::type.
  [[nodiscard]] Computation bind_alike(Handler handler, std::size_t source_count) const;

  [[noreturn]] void refuse() const;
  [[noreturn]] void fail(const std::string& problem) const;

  Options options{};

 private:
  const ptx::Instruction& instruction_;
  OperandBinder& binder_;
  std::vector<std::string_view> remaining_;
};

inline void add_result(Computation& computation, Slot slot) { computation.results[computation.result_count++] = slot; }
inline void add_source(Computation& computation, Slot slot) { computation.sources[computation.source_count++] = slot; }

inline Computation with_flow(Flow flow, Computation computation) {
  computation.flow = flow;
  return computation;
}

/// Flow::moved.
inline Computation steered(std::uint8_t steering, Computation computation) {
  computation.steering = steering;
  return with_flow(Flow::moved, computation);
}

struct Rule {
  std::string_view opcode;
  Computation (*decode)(Decoder&);
};

/// Each is the table of one file. Only the floating-point ones share opcodes with others.
std::span<const Rule> move_rules();
std::span<const Rule> integer_rules();
std::span<const Rule> special_integer_rules();
std::span<const Rule> logic_rules();
std::span<const Rule> bit_field_rules();
std::span<const Rule> comparison_rules();
std::span<const Rule> conversion_rules();
std::span<const Rule> floating_point_rules();

/// Integer add, sub and mad with `.cc`, and addc, subc and madc.
Computation decode_with_carry(Decoder& decoder, bool sets_carry);

}  // namespace spanlab::emulator::compute
