// Boolean operations on bits and predicates, and shifts.
#include <algorithm>

#include "emulator/compute/decoder.hpp"
#include "emulator/compute/integers.hpp"

namespace spanlab::emulator::compute {
namespace {

constexpr TypeSet logic_types = bit_types | TypeSet{Type::pred};

// clang-format off
template <class T> T both(T a, T b) { return a & b; }
template <class T> T either(T a, T b) { return a | b; }
template <class T> T differ(T a, T b) { return a ^ b; }
template <class T> T invert(T a) { return ~a; }
// clang-format on

template <LaneMask (*function)(LaneMask, LaneMask)>
void on_predicates(const Computation& computation, const Registers& registers, LaneMask lanes) {
  const LaneMask a = registers.predicate(computation.sources[0]);
  const LaneMask b = registers.predicate(computation.sources[1]);
  registers.set_predicate(computation.results[0], function(a, b), lanes);
}

void invert_predicate(const Computation& computation, const Registers& registers, LaneMask lanes) {
  registers.set_predicate(computation.results[0], ~registers.predicate(computation.sources[0]), lanes);
}

template <Flow flow, auto narrow, auto wide>
Computation decode_binary(Decoder& decoder) {
  const Type type = decoder.take_type(logic_types);
  const Handler on_bits = type == Type::b64 ? lanewise<wide> : lanewise<narrow>;
  return with_flow(flow, decoder.bind_alike(type == Type::pred ? on_predicates<narrow> : on_bits, 2));
}

Computation decode_not(Decoder& decoder) {
  const Type type = decoder.take_type(logic_types);
  const Handler on_bits = by_row_width(type, []<class T>(T) { return lanewise<invert<T>>; });
  return with_flow(Flow::bitwise, decoder.bind_alike(type == Type::pred ? invert_predicate : on_bits, 1));
}

Results is_zero(const Operands& in, Options options) { return value_of(in.a, options.type) == 0 ? 1 : 0; }

Computation decode_logical_not(Decoder& decoder) {
  decoder.take_type(bit_types);
  return decoder.bind_alike(one_by_one<is_zero>, 1);
}

/// Options::variant is the truth table: its bit abc is the result for those bits of a, b and c.
Results look_up(const Operands& in, Options options) {
  std::uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if (((options.variant >> row) & 1) == 0) continue;
    result |= (row & 4 ? in.a : ~in.a) & (row & 2 ? in.b : ~in.b) & (row & 1 ? in.c : ~in.c);
  }
  return result;
}

Computation decode_look_up(Decoder& decoder) {
  decoder.take_type({Type::b32});
  const ptx::Operand& table = decoder.operand(4);
  if (table.kind != ptx::Operand::Kind::integer) decoder.fail("takes a constant as its truth table");
  decoder.options.variant = static_cast<std::uint8_t>(table.value);
  Computation computation = decoder.begin(one_by_one<look_up>, 5);
  add_result(computation, decoder.binder().result(decoder.operand(0), Type::b32));
  for (unsigned i = 1; i <= 3; ++i) add_source(computation, decoder.binder().source(decoder.operand(i), Type::b32));
  return with_flow(Flow::bitwise, computation);
}

// A count beyond the width is clamped to it, where C++ would be undefined.
template <class T>
T shift_left(T a, std::uint32_t count) {
  const T kept = count < width<T> ? a : 0;
  return kept << (count % width<T>);
}

template <class T>
Cell<T> shift_right(T a, std::uint32_t count) {
  constexpr std::uint32_t last_bit = width<Cell<T>> - 1;
  if constexpr (std::is_signed_v<T>) {
    return static_cast<Cell<T>>(std::make_signed_t<Cell<T>>{a} >> std::min(count, last_bit));
  } else {
    const Cell<T> kept = count <= last_bit ? a : 0;
    return kept >> (count & last_bit);
  }
}

// Most counts are constants inside the width. One count for a whole vector, and no clamp, halve the work.
template <class T>
T shift_left_by(T a, Uniform count) {
  return a << count.value;
}

template <class T>
Cell<T> shift_right_by(T a, Uniform count) {
  return static_cast<Cell<T>>(a >> count.value);
}

Handler shift_handler(Type type, bool left, bool by_constant) {
  if (left) {
    return by_row_width(type,
                        [&]<class T>(T) { return by_constant ? lanewise<shift_left_by<T>> : lanewise<shift_left<T>>; });
  }
  return by_integer_type(
      type, [&]<class T>(T) { return by_constant ? lanewise<shift_right_by<T>> : lanewise<shift_right<T>>; });
}

Computation decode_shift(Decoder& decoder) {
  const bool left = decoder.opcode() == "shl";
  const Type type = decoder.take_type(left ? bit_types : bit_types | integer_types);
  const ptx::Operand& count = decoder.operand(2);
  const bool by_constant = count.kind == ptx::Operand::Kind::integer && count.value < bits_in(type);
  return steered(second_steers, decoder.bind(shift_handler(type, left, by_constant), type, {type, Type::u32}));
}

template <bool left, bool clamps>
std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, std::uint32_t count) {
  const std::uint32_t distance = clamps ? std::min(count, 32U) : count % 32;
  const std::uint32_t rightward = left ? 32 - distance : distance;
  return shift_right(low, rightward) | shift_left(high, 32 - rightward);
}

Computation decode_funnel_shift(Decoder& decoder) {
  constexpr Handler handlers[2][2] = {{lanewise<funnel_shift<false, false>>, lanewise<funnel_shift<false, true>>},
                                      {lanewise<funnel_shift<true, false>>, lanewise<funnel_shift<true, true>>}};
  decoder.take_type({Type::b32});
  const unsigned left = decoder.require_one_of({"r", "l"});
  const unsigned clamps = decoder.require_one_of({"wrap", "clamp"});
  return steered(third_steers, decoder.bind_alike(handlers[left][clamps], 3));
}

}  // namespace

std::span<const Rule> logic_rules() {
  static constexpr Rule rules[] = {
      {"and", decode_binary<Flow::bit_and, both<std::uint32_t>, both<std::uint64_t>>},
      {"or", decode_binary<Flow::bit_or, either<std::uint32_t>, either<std::uint64_t>>},
      {"xor", decode_binary<Flow::bitwise, differ<std::uint32_t>, differ<std::uint64_t>>},
      {"not", decode_not},
      {"cnot", decode_logical_not},
      {"lop3", decode_look_up},
      {"shl", decode_shift},
      {"shr", decode_shift},
      {"shf", decode_funnel_shift},
  };
  return rules;
}

}  // namespace spanlab::emulator::compute
