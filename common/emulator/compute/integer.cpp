// Everyday integer arithmetic.
#include <algorithm>

#include "emulator/compute/decoder.hpp"
#include "emulator/compute/integers.hpp"

namespace spanlab::emulator::compute {
namespace {

// clang-format off
template <class T> T add(T a, T b) { return a + b; }
template <class T> T subtract(T a, T b) { return a - b; }
template <class T> T negate(T a) { return T{0} - a; }
template <class T> T multiply(T a, T b) { return a * b; }
template <class T> T multiply_add(T a, T b, T c) { return a * b + c; }
template <class T> T minimum(T a, T b) { return a < b ? a : b; }
template <class T> T maximum(T a, T b) { return a < b ? b : a; }
// clang-format on

template <class T>
Cell<T> magnitude(T a) {
  return a < 0 ? negate(to_cell(a)) : to_cell(a);
}

/// For T of 16 or 32 bits: unsigned, and twice as wide.
template <class T>
using Doubled = std::conditional_t<sizeof(T) == sizeof(std::uint32_t), std::uint64_t, std::uint32_t>;

template <class T>
Doubled<T> multiply_wide(T a, T b) {
  using Product = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Doubled<T>>, Doubled<T>>;
  return static_cast<Doubled<T>>(Product{a} * Product{b});
}

template <class T>
Doubled<T> multiply_add_wide(T a, T b, Doubled<T> c) {
  return multiply_wide(a, b) + c;
}

template <class T>
Cell<T> multiply_high(T a, T b) {
  if constexpr (width<T> == 64) {
    return static_cast<Cell<T>>(static_cast<ExactBits>(a) * static_cast<ExactBits>(b) >> width<T>);
  } else {
    return static_cast<Cell<T>>(multiply_wide(a, b) >> width<T>);
  }
}

/// The ISA leaves division by zero to the machine. These are the results recorded on sm_90.
template <class T>
Cell<T> divide(T a, T b) {
  if (b == 0) return ~Cell<T>{0};
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return negate(to_cell(a));
  return to_cell<T>(a / b);
}

template <class T>
Cell<T> remainder(T a, T b) {
  if (b == 0) return ~Cell<T>{0};
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return 0;
  return to_cell<T>(a % b);
}

Results add_saturating(const Operands& in, Options options) {
  return saturated(value_of(in.a, options.type) + value_of(in.b, options.type), options.type);
}

Results subtract_saturating(const Operands& in, Options options) {
  return saturated(value_of(in.a, options.type) - value_of(in.b, options.type), options.type);
}

Results multiply_add_high(const Operands& in, Options options) {
  const auto high = static_cast<std::uint64_t>(product_of(in.a, in.b, options.type) >> bits_in(options.type));
  return options.saturate ? add_saturating({high, in.c}, options) : high + in.c;
}

/// Applies a function to each 16-bit half of two words.
template <LaneFunction function>
Results on_halves(const Operands& in, Options options) {
  const std::uint64_t low = function(in, options).first;
  const std::uint64_t high = function({in.a >> 16, in.b >> 16}, options).first;
  return high << 16 | (low & low_bits(16));
}

Results add_plain(const Operands& in, Options) { return in.a + in.b; }

/// Options::variant is 1 for max.
Results extreme(const Operands& in, Options options) {
  const Exact a = value_of(in.a, options.type);
  const Exact b = value_of(in.b, options.type);
  const Exact chosen = options.variant != 0 ? std::max(a, b) : std::min(a, b);
  return options.rectify ? std::max<Exact>(chosen, 0) : chosen;
}

bool take_packed_type(Decoder& decoder) {
  const std::optional<unsigned> packed = decoder.take_one_of({"u16x2", "s16x2"});
  if (packed) decoder.options.type = *packed == 0 ? Type::u16 : Type::s16;
  return packed.has_value();
}

Computation decode_sum(Decoder& decoder) {
  if (decoder.take("cc")) return decode_with_carry(decoder, true);
  const bool adds = decoder.opcode() == "add";
  if (adds && take_packed_type(decoder)) {
    return decoder.bind(one_by_one<on_halves<add_plain>>, Type::b32, {Type::b32, Type::b32});
  }
  const Type type = decoder.take_type(integer_types);
  if (type == Type::s32 && decoder.take("sat")) {
    return decoder.bind_alike(adds ? one_by_one<add_saturating> : one_by_one<subtract_saturating>, 2);
  }
  const Handler handler =
      by_row_width(type, [&]<class T>(T) { return adds ? lanewise<add<T>> : lanewise<subtract<T>>; });
  return with_flow(Flow::upward, decoder.bind_alike(handler, 2));
}

Computation decode_wide_product(Decoder& decoder, bool adds) {
  const Type type = decoder.take_type({Type::u16, Type::s16, Type::u32, Type::s32});
  const Type doubled = bits_in(type) == 32 ? Type::b64 : Type::b32;
  const Handler handler = by_integer_type(type, [&]<class T>(T) -> Handler {
    if constexpr (width<T> < 64) return adds ? lanewise<multiply_add_wide<T>> : lanewise<multiply_wide<T>>;
    return nullptr;
  });
  return adds ? decoder.bind(handler, doubled, {type, type, doubled}) : decoder.bind(handler, doubled, {type, type});
}

/// mul and mad.
Computation decode_product(Decoder& decoder) {
  const bool adds = decoder.opcode() == "mad";
  if (adds && decoder.take("cc")) return decode_with_carry(decoder, true);
  if (decoder.take("wide")) return decode_wide_product(decoder, adds);
  const Type type = decoder.take_type(integer_types);
  const unsigned source_count = adds ? 3 : 2;
  if (decoder.require_one_of({"lo", "hi"}) == 0) {
    const Handler handler =
        by_row_width(type, [&]<class T>(T) { return adds ? lanewise<multiply_add<T>> : lanewise<multiply<T>>; });
    return with_flow(Flow::upward, decoder.bind_alike(handler, source_count));
  }
  if (!adds) return decoder.bind_alike(by_integer_type(type, []<class T>(T) { return lanewise<multiply_high<T>>; }), 2);
  decoder.options.saturate = type == Type::s32 && decoder.take("sat");
  return decoder.bind_alike(one_by_one<multiply_add_high>, source_count);
}

Computation decode_division(Decoder& decoder) {
  const bool quotient = decoder.opcode() == "div";
  const auto choose = [&]<class T>(T) { return quotient ? lanewise<divide<T>> : lanewise<remainder<T>>; };
  return decoder.bind_alike(by_integer_type(decoder.take_type(integer_types), choose), 2);
}

Computation decode_extreme(Decoder& decoder) {
  const bool greatest = decoder.opcode() == "max";
  decoder.options.variant = greatest ? 1 : 0;
  decoder.options.rectify = decoder.take("relu");
  if (take_packed_type(decoder)) return decoder.bind(one_by_one<on_halves<extreme>>, Type::b32, {Type::b32, Type::b32});
  const Type type = decoder.take_type(integer_types);
  if (decoder.options.rectify) return decoder.bind_alike(one_by_one<extreme>, 2);
  const auto choose = [&]<class T>(T) { return greatest ? lanewise<maximum<T>> : lanewise<minimum<T>>; };
  return decoder.bind_alike(by_integer_type(type, choose), 2);
}

Computation decode_negate(Decoder& decoder) {
  const Handler handler = by_row_width(decoder.take_type(signed_types), []<class T>(T) { return lanewise<negate<T>>; });
  return with_flow(Flow::upward, decoder.bind_alike(handler, 1));
}

Computation decode_magnitude(Decoder& decoder) {
  const auto choose = []<class T>(T) { return lanewise<magnitude<std::make_signed_t<T>>>; };
  return decoder.bind_alike(by_integer_type(decoder.take_type(signed_types), choose), 1);
}

}  // namespace

std::span<const Rule> integer_rules() {
  static constexpr Rule rules[] = {
      {"add", decode_sum},      {"sub", decode_sum},       {"mul", decode_product}, {"mad", decode_product},
      {"div", decode_division}, {"rem", decode_division},  {"min", decode_extreme}, {"max", decode_extreme},
      {"neg", decode_negate},   {"abs", decode_magnitude},
  };
  return rules;
}

}  // namespace spanlab::emulator::compute
