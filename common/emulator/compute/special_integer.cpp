// Integer arithmetic that only intrinsics and inline assembly ask for: carry chains, 24-bit and dot products.
#include "emulator/compute/decoder.hpp"
#include "emulator/compute/integers.hpp"

namespace spanlab::emulator::compute {
namespace {

/// Options::variant of an instruction with .lo or .hi.
constexpr std::uint8_t high_half = 1;

/// The second result is the carry out.
Results sum_with_carry(std::uint64_t a, std::uint64_t b, std::uint64_t carry, Type type) {
  const std::uint64_t mask = low_bits(bits_in(type));
  const ExactBits sum = ExactBits{a & mask} + (b & mask) + carry;
  return {static_cast<std::uint64_t>(sum), static_cast<std::uint64_t>(sum >> bits_in(type))};
}

// The carry in is the last source, and reads as zero where the instruction has none.
Results add_with_carry(const Operands& in, Options options) { return sum_with_carry(in.a, in.b, in.c, options.type); }

Results subtract_with_borrow(const Operands& in, Options options) {
  const Results sum = sum_with_carry(in.a, ~in.b, 1 - in.c, options.type);
  return {sum.first, 1 - sum.second};
}

Results multiply_add_with_carry(const Operands& in, Options options) {
  const unsigned shift = options.variant == high_half ? bits_in(options.type) : 0;
  const auto product = static_cast<std::uint64_t>(product_of(in.a, in.b, options.type) >> shift);
  return sum_with_carry(product, in.c, in.d, options.type);
}

Computation decode_carry_in(Decoder& decoder) {
  Computation computation = decode_with_carry(decoder, decoder.take("cc"));
  add_source(computation, decoder.binder().carry());
  return computation;
}

Results multiply_add_24(const Operands& in, Options options) {
  const bool is_signed = ptx::is_signed(options.type);
  const Exact product = field_value(in.a, 24, is_signed) * field_value(in.b, 24, is_signed);
  const Exact sum = (options.variant == high_half ? product >> 16 : product) + value_of(in.c, options.type);
  return options.saturate ? saturated(sum, options.type) : sum;
}

Computation decode_product_24(Decoder& decoder) {
  const Type type = decoder.take_type(word_types);
  decoder.options.variant = decoder.require_one_of({"lo", "hi"});
  decoder.options.saturate = type == Type::s32 && decoder.options.variant == high_half && decoder.take("sat");
  return decoder.bind_alike(one_by_one<multiply_add_24>, decoder.opcode() == "mad24" ? 3 : 2);
}

Results add_distance(const Operands& in, Options options) {
  const Exact difference = value_of(in.a, options.type) - value_of(in.b, options.type);
  return in.c + (difference < 0 ? -difference : difference);
}

Computation decode_distance(Decoder& decoder) {
  decoder.take_type(integer_types);
  return decoder.bind_alike(one_by_one<add_distance>, 3);
}

/// `terms` fields of the first source, each times a byte of the second.
template <unsigned terms>
Results dot_product(const Operands& in, Options options) {
  constexpr unsigned field_bits = 32 / terms;
  const std::uint64_t bytes = options.variant == high_half ? in.b >> 16 : in.b;
  Exact sum = in.c;
  for (unsigned i = 0; i < terms; ++i) {
    sum += field_value(in.a >> (i * field_bits), field_bits, ptx::is_signed(options.type)) *
           field_value(bytes >> (i * 8), 8, ptx::is_signed(options.source_type));
  }
  return sum;
}

Computation decode_dot_product(Decoder& decoder) {
  decoder.take_type(word_types);
  decoder.options.source_type = decoder.next_type(word_types);
  if (decoder.opcode() == "dp4a") return decoder.bind_alike(one_by_one<dot_product<4>>, 3);
  decoder.options.variant = decoder.require_one_of({"lo", "hi"});
  return decoder.bind_alike(one_by_one<dot_product<2>>, 3);
}

std::uint32_t add_three(std::uint32_t a, std::uint32_t b, std::uint32_t c) { return a + b + c; }
std::uint32_t shift_left_add(std::uint32_t a, std::uint32_t b, std::uint32_t c) { return (b < 32 ? a << b : 0) + c; }
std::uint32_t shift_right_add(std::uint32_t a, std::uint32_t b, std::uint32_t c) { return (b < 32 ? a >> b : 0) + c; }

/// Of the video instructions, only the three forms that CUB 2 uses for ordinary arithmetic.
Computation decode_video(Decoder& decoder) {
  for (unsigned i = 0; i < 3; ++i) decoder.take_type(decoder.opcode() == "vadd" ? word_types : TypeSet{Type::u32});
  decoder.require_one_of({"add"});
  for (unsigned i = 0; i < 3; ++i) {
    const ptx::Operand& operand = decoder.operand(i);
    if (operand.kind == ptx::Operand::Kind::reg && !operand.name.empty()) decoder.refuse();
  }
  if (decoder.opcode() == "vadd") return with_flow(Flow::upward, decoder.bind_alike(lanewise<add_three>, 3));
  decoder.require_one_of({"clamp"});
  return decoder.bind_alike(decoder.opcode() == "vshl" ? lanewise<shift_left_add> : lanewise<shift_right_add>, 3);
}

}  // namespace

Computation decode_with_carry(Decoder& decoder, bool sets_carry) {
  decoder.take_type(long_integer_types);
  Computation computation;
  if (decoder.opcode().starts_with("mad")) {
    decoder.options.variant = decoder.require_one_of({"lo", "hi"});
    computation = decoder.bind_alike(one_by_one<multiply_add_with_carry>, 3);
  } else {
    const bool adds = decoder.opcode().starts_with("add");
    computation = decoder.bind_alike(adds ? one_by_one<add_with_carry> : one_by_one<subtract_with_borrow>, 2);
  }
  if (sets_carry) add_result(computation, decoder.binder().carry());
  return computation;
}

std::span<const Rule> special_integer_rules() {
  static constexpr Rule rules[] = {
      {"addc", decode_carry_in},    {"subc", decode_carry_in},    {"madc", decode_carry_in},
      {"mul24", decode_product_24}, {"mad24", decode_product_24}, {"sad", decode_distance},
      {"dp2a", decode_dot_product}, {"dp4a", decode_dot_product}, {"vadd", decode_video},
      {"vshl", decode_video},       {"vshr", decode_video},
  };
  return rules;
}

}  // namespace spanlab::emulator::compute
