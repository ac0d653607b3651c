/// @file
/// Integers of any PTX type, held in a type that all their values fit.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ptx/module.hpp"

namespace spanlab::emulator::compute {

__extension__ using Exact = __int128;
__extension__ using ExactBits = unsigned __int128;

inline unsigned bits_in(ptx::Type type) { return 8 * ptx::size_of(type); }

/// A mask of `count` bits, for any count.
constexpr std::uint64_t low_bits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// The number in the low `bits` bits of a word; `bits` is at least 1.
constexpr Exact field_value(std::uint64_t word, unsigned bits, bool is_signed) {
  const Exact sign = is_signed ? Exact{1} << (bits - 1) : 0;
  return ((word & low_bits(bits)) ^ sign) - sign;
}

inline Exact value_of(std::uint64_t word, ptx::Type type) {
  return field_value(word, bits_in(type), ptx::is_signed(type));
}

/// The nearest number that a field of that many bits can hold.
constexpr Exact saturated(Exact value, unsigned bits, bool is_signed) {
  const Exact lowest = is_signed ? -(Exact{1} << (bits - 1)) : 0;
  return std::clamp(value, lowest, lowest + low_bits(bits));
}

inline Exact saturated(Exact value, ptx::Type type) { return saturated(value, bits_in(type), ptx::is_signed(type)); }

/// The full product, in two's complement.
inline ExactBits product_of(std::uint64_t a, std::uint64_t b, ptx::Type type) {
  return static_cast<ExactBits>(value_of(a, type)) * static_cast<ExactBits>(value_of(b, type));
}

/// Calls `choose` with a zero of the C++ type that stands for an integer type of 16, 32 or 64 bits.
template <class Choose>
auto by_integer_type(ptx::Type type, Choose choose) {
  const bool is_signed = ptx::is_signed(type);
  switch (bits_in(type)) {
    case 16: return is_signed ? choose(std::int16_t{}) : choose(std::uint16_t{});
    case 32: return is_signed ? choose(std::int32_t{}) : choose(std::uint32_t{});
    default: return is_signed ? choose(std::int64_t{}) : choose(std::uint64_t{});
  }
}

/// The same where the sign does not matter. 16 bits are done as 32, since bits above a register's width mean nothing.
template <class Choose>
auto by_row_width(ptx::Type type, Choose choose) {
  return bits_in(type) == 64 ? choose(std::uint64_t{}) : choose(std::uint32_t{});
}

}  // namespace spanlab::emulator::compute
