// Counting, finding, extracting and permuting the bits of a word.
#include <algorithm>
#include <bit>

#include "emulator/compute/decoder.hpp"
#include "emulator/compute/integers.hpp"

namespace spanlab::emulator::compute {
namespace {

constexpr TypeSet long_bit_types{Type::b32, Type::b64};
constexpr std::uint32_t not_found = 0xffffffff;
/// bfe and bfi read only this much of a position or a length.
constexpr std::uint32_t field_operand_mask = 0xff;

template <class T>
std::uint32_t count_ones(T a) {
  return std::popcount(a);
}

template <class T>
std::uint32_t count_leading_zeros(T a) {
  return std::countl_zero(a);
}

Computation decode_count(Decoder& decoder) {
  const Type type = decoder.take_type(long_bit_types);
  const bool ones = decoder.opcode() == "popc";
  const auto choose = [&]<class T>(T) { return ones ? lanewise<count_ones<T>> : lanewise<count_leading_zeros<T>>; };
  Computation count = decoder.bind(by_row_width(type, choose), Type::u32, {type});
  if (ones) count.flow = Flow::counted;
  return count;
}

/// Options::variant is 1 for .shiftamt.
Results find_leading_bit(const Operands& in, Options options) {
  const Exact value = value_of(in.a, options.type);
  const unsigned length = std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value));
  if (length == 0) return not_found;
  return options.variant != 0 ? bits_in(options.type) - length : length - 1;
}

Computation decode_find_leading(Decoder& decoder) {
  const Type type = decoder.take_type(long_integer_types);
  decoder.options.variant = decoder.take("shiftamt") ? 1 : 0;
  return decoder.bind(one_by_one<find_leading_bit>, Type::u32, {type});
}

Results find_nth_set(const Operands& in, Options) {
  const auto offset = static_cast<std::int64_t>(value_of(in.c, Type::s32));
  if (offset == 0) return in.b < 32 && ((in.a >> in.b) & 1) != 0 ? in.b : not_found;
  const int step = offset > 0 ? 1 : -1;
  std::int64_t wanted = offset * step;
  for (auto place = static_cast<std::int64_t>(in.b); place >= 0 && place < 32; place += step) {
    if (((in.a >> place) & 1) != 0 && --wanted == 0) return place;
  }
  return not_found;
}

Computation decode_find_nth(Decoder& decoder) {
  decoder.take_type({Type::b32});
  return decoder.bind_alike(one_by_one<find_nth_set>, 3);
}

/// Swaps neighbouring bits, then pairs of bits, and so on up to the two halves.
template <class T, unsigned run = width<T> / 2>
T reverse(T a) {
  constexpr T lower_runs = ~T{0} / ((T{1} << run) + 1);
  const T swapped = (a & lower_runs) << run | ((a >> run) & lower_runs);
  if constexpr (run > 1) return reverse<T, run / 2>(swapped);
  return swapped;
}

Computation decode_reverse(Decoder& decoder) {
  const auto choose = []<class T>(T) { return lanewise<reverse<T, width<T> / 2>>; };
  return steered(0, decoder.bind_alike(by_row_width(decoder.take_type(long_bit_types), choose), 1));
}

Results extract(const Operands& in, Options options) {
  const unsigned position = std::min<unsigned>(in.b & field_operand_mask, 64);
  const unsigned length = std::min<unsigned>(in.c & field_operand_mask, 64);
  if (length == 0) return 0;
  const auto shifted = static_cast<std::uint64_t>(value_of(in.a, options.type) >> position);
  return field_value(shifted, length, ptx::is_signed(options.type));
}

/// Radix sorts take their digits with this one.
std::uint32_t extract_unsigned_word(std::uint32_t a, std::uint32_t position, std::uint32_t length) {
  const std::uint32_t inside = (position & field_operand_mask) < 32 ? a : 0;
  const std::uint32_t beyond = (length & field_operand_mask) < 32 ? ~0U : 0;
  return (inside >> (position % 32)) & ~(beyond << (length % 32));
}

Computation decode_extract(Decoder& decoder) {
  const Type type = decoder.take_type(long_integer_types);
  const Handler handler = type == Type::u32 ? lanewise<extract_unsigned_word> : one_by_one<extract>;
  return steered(second_steers | third_steers, decoder.bind(handler, type, {type, Type::u32, Type::u32}));
}

template <class T>
T insert(T field, T into, std::uint32_t position, std::uint32_t length) {
  const T inside = (position & field_operand_mask) < width<T> ? ~T{0} : 0;
  const T beyond = (length & field_operand_mask) < width<T> ? ~T{0} : 0;
  const T mask = (inside & ~(beyond << (length % width<T>))) << (position % width<T>);
  return ((field << (position % width<T>)) & mask) | (into & ~mask);
}

Computation decode_insert(Decoder& decoder) {
  const Type type = decoder.take_type(long_bit_types);
  const Handler handler = by_row_width(type, []<class T>(T) { return lanewise<insert<T>>; });
  return steered(third_steers | fourth_steers, decoder.bind(handler, type, {type, type, Type::u32, Type::u32}));
}

/// Options::variant is 1 for .clamp and 0 for .wrap.
unsigned bit_count(std::uint64_t operand, Options options) {
  return options.variant != 0 ? std::min<std::uint64_t>(operand, 32) : operand % 32;
}

Results make_mask(const Operands& in, Options options) {
  return low_bits(bit_count(in.b, options)) << bit_count(in.a, options);
}

Results extend_field(const Operands& in, Options options) {
  const unsigned length = bit_count(in.b, options);
  return length == 0 ? 0 : field_value(in.a, length, ptx::is_signed(options.type));
}

Computation decode_mask(Decoder& decoder) {
  decoder.take_type({Type::b32});
  decoder.options.variant = decoder.require_one_of({"wrap", "clamp"});
  return decoder.bind_alike(one_by_one<make_mask>, 2);
}

Computation decode_extend(Decoder& decoder) {
  decoder.take_type(word_types);
  decoder.options.variant = decoder.require_one_of({"wrap", "clamp"});
  return steered(second_steers, decoder.bind_alike(one_by_one<extend_field>, 2));
}

/// A selector's low three bits pick one of eight bytes, and its fourth asks for that byte's sign in all bits.
std::uint32_t pick_byte(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
  const std::uint32_t byte = (((selector & 4) != 0 ? high : low) >> (8 * (selector & 3))) & 0xff;
  return (selector & 8) != 0 ? (byte >> 7) * 0xff : byte;
}

std::uint32_t permute(std::uint32_t low, std::uint32_t high, std::uint32_t selectors) {
  return pick_byte(low, high, selectors) | pick_byte(low, high, selectors >> 4) << 8 |
         pick_byte(low, high, selectors >> 8) << 16 | pick_byte(low, high, selectors >> 12) << 24;
}

Results permute_by_mode(const Operands& in, Options options) {
  static constexpr std::uint16_t selectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543},  // f4e
      {0x5670, 0x6701, 0x7012, 0x0123},  // b4e
      {0x0000, 0x1111, 0x2222, 0x3333},  // rc8
      {0x3210, 0x3211, 0x3222, 0x3333},  // ecl
      {0x0000, 0x1110, 0x2210, 0x3210},  // ecr
      {0x1010, 0x3232, 0x1010, 0x3232},  // rc16
  };
  return permute(in.a, in.b, selectors[options.variant][in.c % 4]);
}

Computation decode_permute(Decoder& decoder) {
  decoder.take_type({Type::b32});
  const std::optional<unsigned> mode = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  decoder.options.variant = mode.value_or(0);
  return steered(third_steers, decoder.bind_alike(mode ? one_by_one<permute_by_mode> : lanewise<permute>, 3));
}

}  // namespace

std::span<const Rule> bit_field_rules() {
  static constexpr Rule rules[] = {
      {"popc", decode_count},   {"clz", decode_count},    {"bfind", decode_find_leading}, {"fns", decode_find_nth},
      {"brev", decode_reverse}, {"bfe", decode_extract},  {"bfi", decode_insert},         {"bmsk", decode_mask},
      {"szext", decode_extend}, {"prmt", decode_permute},
  };
  return rules;
}

}  // namespace spanlab::emulator::compute
