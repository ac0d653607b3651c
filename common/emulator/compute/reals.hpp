/// @file
/// Floating-point values of every PTX format, held as doubles, which all of them fit.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "emulator/compute/handlers.hpp"

namespace spanlab::emulator::compute {

/// Every NaN that single-precision arithmetic makes.
constexpr std::uint32_t canonical_nan32 = 0x7fffffff;
/// The NaN of an invalid double-precision operation. One that was an operand is passed on, made quiet.
constexpr std::uint64_t invalid_nan64 = 0xfff8'0000'0000'0000;
constexpr std::uint64_t quiet_bit64 = std::uint64_t{1} << 51;

/// Gives a result that is NaN the bits it has on a GPU. The operands follow, in the order in which their NaNs win.
inline float settled(float result, float = 0, float = 0, float = 0) {
  return std::isnan(result) ? std::bit_cast<float>(canonical_nan32) : result;
}

inline double settled(double result, double first = 0, double second = 0, double third = 0) {
  auto nan = std::bit_cast<double>(invalid_nan64);
  nan = std::isnan(third) ? third : nan;
  nan = std::isnan(second) ? second : nan;
  nan = std::isnan(first) ? first : nan;
  return std::isnan(result) ? std::bit_cast<double>(std::bit_cast<std::uint64_t>(nan) | quiet_bit64) : result;
}

/// f16 for f16x2 and bf16 for bf16x2; any other type as it is.
ptx::Type element_of(ptx::Type type);

/// The value of the low bits of a word. `flush` makes a subnormal a zero of its sign.
double real_value(std::uint64_t bits, ptx::Type type, bool flush = false);
/// Rounds to Options::type, or to its element, as the host is set to round. Applies .sat, .relu, .satfinite and .ftz.
std::uint64_t real_bits(double value, Options options);

/// A NaN in another format, with its sign and the leading bits of its payload.
std::uint64_t quiet_nan_bits(double nan, ptx::Type type);

/// Nudges an inexact result onto the neighbour whose last bit is set. `error` is the true value less `result`. A second
/// rounding to a narrower format then gives what one rounding of the true value would.
double round_to_odd(double result, double error);

}  // namespace spanlab::emulator::compute
