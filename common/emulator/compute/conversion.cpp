// cvt. Its registers may be wider than its types: a source is then cut, and a result extended.
#include <algorithm>
#include <cmath>
#include <limits>

#include "emulator/compute/decoder.hpp"
#include "emulator/compute/integers.hpp"
#include "emulator/compute/reals.hpp"

namespace spanlab::emulator::compute {
namespace {

constexpr TypeSet converted_types = integer_types | real_types | half_types | TypeSet{Type::u8, Type::s8};
/// Options::variant for .rni and its kin.
constexpr std::uint8_t to_whole_number = 1;

/// .ftz speaks only of the side that is f32.
double read_real(std::uint64_t bits, Options options) {
  const double value = real_value(bits, options.source_type, options.flush && options.source_type == Type::f32);
  return options.variant == to_whole_number ? settled(std::nearbyint(value), value) : value;
}

std::uint64_t write_real(double value, Options options) {
  options.flush = options.flush && options.type == Type::f32;
  return real_bits(value, options);
}

Results integer_to_integer(const Operands& in, Options options) {
  const Exact value = value_of(in.a, options.source_type);
  return options.saturate ? saturated(value, options.type) : value_of(value, options.type);
}

Results integer_to_real(const Operands& in, Options options) {
  const Exact value = value_of(in.a, options.source_type);
  if (value == 0) return 0;
  const double rounded = value < 0 ? static_cast<double>(static_cast<std::int64_t>(value))
                                   : static_cast<double>(static_cast<std::uint64_t>(value));
  if (options.type == Type::f64) return write_real(rounded, options);
  return write_real(round_to_odd(rounded, static_cast<double>(value - static_cast<Exact>(rounded))), options);
}

Results real_to_integer(const Operands& in, Options options) {
  const double value = read_real(in.a, options);
  if (!std::isnan(value)) return saturated(static_cast<Exact>(std::clamp(value, -0x1p64, 0x1p64)), options.type);
  const unsigned bits = bits_in(options.type);
  return options.source_type == Type::f64 || bits == 64 ? value_of(std::uint64_t{1} << (bits - 1), options.type) : 0;
}

/// A conversion to or from f64 passes a NaN on, made quiet, where the others give the canonical one.
Results real_to_real(const Operands& in, Options options) {
  const double value = read_real(in.a, options);
  const bool keeps_payload = options.type == Type::f64 || options.source_type == Type::f64;
  if (!std::isnan(value) || options.saturate || !keeps_payload) return write_real(value, options);
  const bool was_flushed = options.flush && options.source_type == Type::f32;
  return quiet_nan_bits(was_flushed ? real_value(canonical_nan32, Type::f32) : value, options.type);
}

/// bf16 is the upper half of f32, so these two conversions leave even a NaN as it is.
Results copy_to_f32(const Operands& in, Options options) {
  return (options.source_type == Type::bf16 ? in.a << 16 : in.a) & low_bits(32);
}

Results reals_to_pair(const Operands& in, Options options) {
  return real_to_real({in.a}, options).first << 16 | real_to_real({in.b}, options).first;
}

template <class To, class From>
To cast(From a) {
  return static_cast<To>(a);  // NOLINT(bugprone-signed-char-misuse): extending the sign is the point
}

/// What C++'s conversion from float compiles to.
template <class To>
To truncate(float a) {
  constexpr double lowest = std::numeric_limits<To>::min();
  constexpr double highest = std::numeric_limits<To>::max();
  const double number = std::isnan(a) ? 0.0 : a;
  const double raised = number < lowest ? lowest : number;
  return static_cast<To>(raised > highest ? highest : raised);
}

/// A vectorised handler for a conversion between integers that only cuts or extends, or null.
Handler plain_resize(Options options, Slot result, Slot source) {
  const Type from = options.source_type;
  const Type to = options.type;
  if (source.bytes == 8) {
    if (result.bytes != ptx::size_of(to) || bits_in(to) > bits_in(from)) return nullptr;
    return result.bytes == 8 ? lanewise<cast<std::uint64_t, std::uint64_t>>
                             : lanewise<cast<std::uint32_t, std::uint64_t>>;
  }
  if (bits_in(to) > bits_in(from) && result.bytes > ptx::size_of(to)) return nullptr;
  const Type kept = bits_in(to) > bits_in(from) ? from : to;
  const auto choose = [&]<class T>(T) {
    return result.bytes == 8 ? lanewise<cast<std::uint64_t, T>> : lanewise<cast<std::uint32_t, T>>;
  };
  switch (kept) {
    case Type::u8: return choose(std::uint8_t{});
    case Type::s8: return choose(std::int8_t{});
    case Type::u16: return choose(std::uint16_t{});
    case Type::s16: return choose(std::int16_t{});
    case Type::u32: return choose(std::uint32_t{});
    default: return choose(std::int32_t{});
  }
}

/// A vectorised handler for what C++'s everyday casts to and from reals compile to, or null.
Handler plain_cast(Options options, Slot result, Slot source) {
  struct Cast {
    Type to;
    Type from;
    Rounding rounding;
    Handler handler;
  };
  static constexpr Cast casts[] = {
      {Type::f32, Type::s32, Rounding::nearest, lanewise<cast<float, std::int32_t>>},
      {Type::f32, Type::u32, Rounding::nearest, lanewise<cast<float, std::uint32_t>>},
      {Type::f64, Type::s32, Rounding::nearest, lanewise<cast<double, std::int32_t>>},
      {Type::f64, Type::f32, Rounding::nearest, lanewise<cast<double, float>>},
      {Type::f32, Type::f64, Rounding::nearest, lanewise<cast<float, double>>},
      {Type::s32, Type::f32, Rounding::toward_zero, lanewise<truncate<std::int32_t>>},
      {Type::u32, Type::f32, Rounding::toward_zero, lanewise<truncate<std::uint32_t>>},
  };
  if (options.variant == to_whole_number && ptx::is_float(options.type)) return nullptr;
  if (result.bytes != ptx::size_of(options.type) || source.bytes != ptx::size_of(options.source_type)) return nullptr;
  for (const Cast& known : casts) {
    if (known.to == options.type && known.from == options.source_type && known.rounding == options.rounding) {
      return known.handler;
    }
  }
  return nullptr;
}

/// Options::variant is the width of a field, and Options::type says whether it is signed.
Results pack(const Operands& in, Options options) {
  const unsigned bits = options.variant;
  const auto field = [&](std::uint64_t word) {
    return saturated(value_of(word, Type::s32), bits, ptx::is_signed(options.type)) & low_bits(bits);
  };
  return in.c << (2 * bits) | field(in.a) << bits | field(in.b);
}

Computation decode_pack(Decoder& decoder) {
  decoder.require_one_of({"sat"});
  const unsigned field = decoder.require_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  decoder.options.type = field % 2 == 0 ? Type::u32 : Type::s32;
  decoder.options.variant = 2 << (field / 2);
  decoder.next_type({Type::s32});
  return decoder.bind_alike(one_by_one<pack>, decoder.take("b32") ? 3 : 2);
}

/// Options::variant for .rna.
constexpr std::uint8_t ties_away = 1;

/// tf32 is an f32 whose 13 lowest bits are zeros.
Results to_tensor_float(const Operands& in, Options options) {
  constexpr std::uint32_t unit = 1U << 13;
  constexpr std::uint32_t sign = 1U << 31;
  constexpr std::uint32_t infinity = 0x7f800000;
  const auto bits = static_cast<std::uint32_t>(in.a);
  std::uint32_t magnitude = bits & ~sign;
  const bool is_nan = magnitude > infinity;
  if (is_nan && options.variant != ties_away) return canonical_nan32 & ~(unit - 1);
  if (options.rectify && bits >= sign) return 0;
  if (options.variant == ties_away) {
    magnitude += is_nan ? 0 : unit / 2;
  } else if (options.rounding == Rounding::nearest) {
    magnitude += (unit / 2) - 1 + (magnitude / unit % 2);
  }
  magnitude &= ~(unit - 1);
  if (options.stay_finite && magnitude >= infinity) magnitude -= unit;
  return (bits & sign) | magnitude;
}

Computation decode_tensor_float(Decoder& decoder) {
  decoder.take_type({Type::f32});
  if (decoder.take("rna")) {
    decoder.options.variant = ties_away;
  } else {
    decoder.take_rounding();
  }
  decoder.options.rectify = decoder.take("relu");
  decoder.options.stay_finite = decoder.take("satfinite");
  return decoder.bind(one_by_one<to_tensor_float>, Type::b32, {Type::f32});
}

void take_options(Decoder& decoder) {
  Options& options = decoder.options;
  decoder.take_type(converted_types | packed_half_types);
  options.source_type = decoder.next_type(converted_types);
  if (const std::optional<unsigned> rounding = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"})) {
    options.rounding = static_cast<Rounding>(*rounding);
    options.variant = to_whole_number;
  } else {
    decoder.take_rounding();
  }
  options.flush = decoder.take("ftz");
  options.saturate = decoder.take("sat");
  options.rectify = decoder.take("relu");
  options.stay_finite = decoder.take("satfinite");
}

Handler general_handler(Options options) {
  const bool changes_value = options.flush || options.saturate || options.variant == to_whole_number;
  if (options.type == Type::f32 && !changes_value && TypeSet{Type::f32, Type::bf16}.contains(options.source_type)) {
    return one_by_one<copy_to_f32>;
  }
  if (ptx::is_float(options.source_type)) {
    return ptx::is_float(options.type) ? one_by_one<real_to_real> : one_by_one<real_to_integer>;
  }
  return ptx::is_float(options.type) ? one_by_one<integer_to_real> : one_by_one<integer_to_integer>;
}

Computation decode_conversion(Decoder& decoder) {
  if (decoder.take("pack")) return decode_pack(decoder);
  if (decoder.take("tf32")) return decode_tensor_float(decoder);
  take_options(decoder);
  const Options options = decoder.options;
  if (packed_half_types.contains(options.type)) {
    if (options.source_type != Type::f32) decoder.refuse();
    return decoder.bind(one_by_one<reals_to_pair>, options.type, {Type::f32, Type::f32});
  }
  Computation computation = decoder.bind(general_handler(options), options.type, {options.source_type});
  if (options.saturate || options.flush) return computation;
  const bool only_integers = !ptx::is_float(options.type) && !ptx::is_float(options.source_type);
  const Handler plain =
      (only_integers ? plain_resize : plain_cast)(options, computation.results[0], computation.sources[0]);
  if (plain != nullptr) computation.execute = plain;
  return only_integers ? steered(0, computation) : computation;
}

}  // namespace

std::span<const Rule> conversion_rules() {
  static constexpr Rule rules[] = {{"cvt", decode_conversion}};
  return rules;
}

}  // namespace spanlab::emulator::compute
