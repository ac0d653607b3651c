#include "emulator/compute/reals.hpp"

#include <algorithm>
#include <limits>

namespace spanlab::emulator::compute {
namespace {

using ptx::Type;

/// A 16-bit format: a sign, an exponent and a fraction.
struct HalfFormat {
  int fraction_bits;
  int least_exponent;  ///< of a normal number
  std::uint64_t infinity;
};

constexpr HalfFormat ieee_half{10, -14, 0x7c00};
constexpr HalfFormat brain_half{7, -126, 0x7f80};
constexpr int double_fraction_bits = std::numeric_limits<double>::digits - 1;
constexpr std::uint64_t half_sign = 0x8000;
constexpr std::uint64_t canonical_nan16 = 0x7fff;

const HalfFormat& format_of(Type type) { return type == Type::f16 ? ieee_half : brain_half; }

double least_normal(Type type) {
  if (type == Type::f64) return std::numeric_limits<double>::min();
  return type == Type::f16 ? 0x1p-14 : std::numeric_limits<float>::min();
}

double flushed(double value, Type type) {
  return std::abs(value) < least_normal(type) ? std::copysign(0.0, value) : value;
}

double half_value(std::uint64_t bits, const HalfFormat& format) {
  const std::uint64_t magnitude = bits % half_sign;
  const auto exponent = static_cast<int>(magnitude >> format.fraction_bits);
  const std::uint64_t leading_one = std::uint64_t{1} << format.fraction_bits;
  const std::uint64_t fraction = magnitude % leading_one;
  double value = std::ldexp(exponent == 0 ? fraction : leading_one + fraction,
                            format.least_exponent + std::max(exponent - 1, 0) - format.fraction_bits);
  if (magnitude >= format.infinity) {
    constexpr auto double_infinity = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::infinity());
    value = std::bit_cast<double>(double_infinity | fraction << (double_fraction_bits - format.fraction_bits));
  }
  return (bits & half_sign) != 0 ? -value : value;
}

/// Whether a value too large for its format becomes infinite, and not the largest finite number.
bool overflows_to_infinity(double value, Rounding rounding) {
  return std::isinf(value) || rounding == Rounding::nearest || rounding == (value < 0 ? Rounding::down : Rounding::up);
}

std::uint64_t half_bits(double value, const HalfFormat& format, Options options) {
  if (std::isnan(value)) return canonical_nan16;
  std::uint64_t magnitude = format.infinity;
  if (std::isfinite(value)) {
    const int exponent = value == 0 ? format.least_exponent : std::max(std::ilogb(value), format.least_exponent);
    const double units = std::abs(std::nearbyint(std::ldexp(value, format.fraction_bits - exponent)));
    // The leading one of `units` raises the exponent field by one, or by two where rounding carried.
    magnitude = (static_cast<std::uint64_t>(exponent - format.least_exponent) << format.fraction_bits) +
                static_cast<std::uint64_t>(units);
  }
  if (magnitude >= format.infinity) {
    const bool infinite = !options.stay_finite && overflows_to_infinity(value, options.rounding);
    magnitude = infinite ? format.infinity : format.infinity - 1;
  }
  return (std::signbit(value) ? half_sign : 0) | magnitude;
}

std::uint64_t rounded_bits(double value, Type type, Options options) {
  if (type == Type::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == Type::f32) return std::bit_cast<std::uint32_t>(settled(static_cast<float>(value)));
  return half_bits(value, format_of(type), options);
}

}  // namespace

Type element_of(Type type) {
  if (type == Type::f16x2) return Type::f16;
  return type == Type::bf16x2 ? Type::bf16 : type;
}

double real_value(std::uint64_t bits, Type type, bool flush) {
  type = element_of(type);
  auto value = std::bit_cast<double>(bits);
  if (type == Type::f32) value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == Type::f16 || type == Type::bf16) value = half_value(bits, format_of(type));
  return flush ? flushed(value, type) : value;
}

std::uint64_t real_bits(double value, Options options) {
  const Type type = element_of(options.type);
  if (options.saturate) value = value > 0 ? std::min(value, 1.0) : 0.0;
  if (options.rectify && value <= 0) value = 0.0;
  // A result is subnormal if it is so after rounding to the format's full precision, which doubling it keeps.
  if (options.flush && std::abs(value) < least_normal(type) &&
      std::abs(real_value(rounded_bits(2 * value, type, options), type)) < 2 * least_normal(type)) {
    value = std::copysign(0.0, value);
  }
  return rounded_bits(value, type, options);
}

std::uint64_t quiet_nan_bits(double nan, Type type) {
  const std::uint64_t bits = std::bit_cast<std::uint64_t>(nan) | quiet_bit64;
  if (type == Type::f64) return bits;
  const int fraction_bits = type == Type::f32 ? std::numeric_limits<float>::digits - 1 : format_of(type).fraction_bits;
  const std::uint64_t fraction = bits % (std::uint64_t{1} << double_fraction_bits);
  const double infinity = std::copysign(std::numeric_limits<double>::infinity(), nan);
  return rounded_bits(infinity, type, {}) | fraction >> (double_fraction_bits - fraction_bits);
}

double round_to_odd(double result, double error) {
  if (!std::isfinite(result) || error == 0 || std::bit_cast<std::uint64_t>(result) % 2 != 0) return result;
  return std::nextafter(result, std::copysign(std::numeric_limits<double>::infinity(), error));
}

}  // namespace spanlab::emulator::compute
