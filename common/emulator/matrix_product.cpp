// What the tensor cores of sm_90 compute. The ISA leaves it open, and the conformance recordings pin it.
//
// Products are exact. A group of them and the addend are lined up by their exponents, each is cut off 25 bits below
// the largest, and the exact sum of those is cut to a float, or rounded to a half.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "emulator/compute/reals.hpp"
#include "emulator/matrix.hpp"

namespace spanlab::emulator {
namespace {

using ptx::Type;
/// Row by row. Every element of every type fits a double.
using MatrixValues = std::array<double, Fragment::most_cells>;
using MatrixRow = std::array<double, Fragment::most_side>;

/// A product reads hundreds of halves, so the common case is quick: its fields move to a float's places, and a
/// multiplication corrects the exponent's bias.
double half_value(std::uint32_t bits) {
  constexpr std::uint32_t sign = 0x8000;
  constexpr std::uint32_t exponent = 0x7c00;
  if ((bits & exponent) == exponent) return compute::real_value(bits, Type::f16);
  return static_cast<double>(std::bit_cast<float>((bits & sign) << 16 | (bits % sign) << 13)) * 0x1p112;
}

double element_value(std::uint64_t bits, MatrixElement element) {
  constexpr std::uint32_t tensor_float_bits = 0xffffe000;
  const auto word = static_cast<std::uint32_t>(bits);
  switch (element) {
    case MatrixElement::f16: return half_value(word);
    case MatrixElement::bf16: return std::bit_cast<float>(word << 16);
    case MatrixElement::tf32: return std::bit_cast<float>(word & tensor_float_bits);
    case MatrixElement::f32: return std::bit_cast<float>(word);
    case MatrixElement::f64: return std::bit_cast<double>(bits);
    case MatrixElement::s8: return static_cast<std::int8_t>(bits);
    case MatrixElement::u8: return static_cast<std::uint8_t>(bits);
    default: return static_cast<std::int32_t>(word);
  }
}

MatrixValues read_matrix(const Fragment& fragment, const Registers& registers, std::span<const Slot> slots) {
  MatrixValues values;
  fragment.for_each_element([&](MatrixCell cell, unsigned lane, unsigned number, unsigned shift) {
    values[(cell.row * fragment.columns) + cell.column] =
        element_value(registers.get(slots[number], lane) >> shift, fragment.element);
  });
  return values;
}

std::uint64_t element_bits(double value, const MatrixProduct& product) {
  using Limits = std::numeric_limits<std::int32_t>;
  if (product.d.element == MatrixElement::s32) {
    const auto sum = static_cast<std::int64_t>(value);
    return static_cast<std::uint32_t>(product.saturates ? std::clamp<std::int64_t>(sum, Limits::min(), Limits::max())
                                                        : sum);
  }
  if (product.d.element == MatrixElement::f64) return std::bit_cast<std::uint64_t>(compute::settled(value));
  if (product.d.element == MatrixElement::f16) return compute::real_bits(value, {.type = Type::f16});
  return std::bit_cast<std::uint32_t>(compute::settled(static_cast<float>(value)));
}

/// 2 to the exponent that the value has in its own format, whose least normal number is given; 0 for a zero.
double power_of(double value, double least_normal) {
  constexpr std::uint64_t exponent_bits = 0x7ff0'0000'0000'0000;
  const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & exponent_bits);
  return value == 0 ? 0 : std::min(std::max(power, least_normal), 0x1p128);
}

double least_normal_of(MatrixElement element) { return element == MatrixElement::f16 ? 0x1p-14 : 0x1p-126; }

double cut_to_float(double value) {
  constexpr int fraction_bits = 23;
  if (!(std::abs(value) < 0x1p128)) return value * std::numeric_limits<double>::infinity();
  const double unit = std::max(power_of(value, 0x1p-126), 0x1p-126) / (1 << fraction_bits);
  return std::trunc(value / unit) * unit;
}

/// Adds a group of products to one row of sums. `b` and `b_powers` start at the group's first row.
void add_group(std::span<double> sums, double least_addend, std::span<const double> factors, double least_factor,
               const double* b, const double* b_powers) {
  constexpr double kept_bits = 0x1p25;
  constexpr double least_power = 0x1p-133;
  const std::size_t columns = sums.size();
  MatrixRow scale;
  for (std::size_t j = 0; j < columns; ++j) scale[j] = std::max(power_of(sums[j], least_addend), least_power);
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const double power = power_of(factors[k], least_factor);
    for (std::size_t j = 0; j < columns; ++j) scale[j] = std::max(scale[j], power * b_powers[(k * columns) + j]);
  }
  MatrixRow units;
  for (std::size_t j = 0; j < columns; ++j) {
    scale[j] = kept_bits / scale[j];
    units[j] = 0.0 + std::trunc(sums[j] * scale[j]);  // a sum of zeros is +0
  }
  for (std::size_t k = 0; k < factors.size(); ++k) {
    for (std::size_t j = 0; j < columns; ++j) units[j] += std::trunc(factors[k] * b[(k * columns) + j] * scale[j]);
  }
  for (std::size_t j = 0; j < columns; ++j) sums[j] = units[j] / scale[j];
}

/// Adds a * b to `sums`, one row at a time so that the loops over its columns vectorise.
void accumulate_reals(const MatrixProduct& product, const MatrixValues& a, const MatrixValues& b, MatrixValues& sums) {
  const std::size_t depth = product.a.columns;
  const std::size_t columns = product.b.columns;
  const std::size_t group = product.a.element == MatrixElement::tf32 ? 4 : depth;
  const double least_factor = least_normal_of(product.a.element);
  // With one half and one float, the half is converted before or after a sum of floats.
  const bool sums_halves = product.c.element == MatrixElement::f16 && product.d.element == MatrixElement::f16;
  const double least_addend = least_normal_of(sums_halves ? MatrixElement::f16 : MatrixElement::f32);
  MatrixValues b_powers;
  for (std::size_t i = 0; i < depth * columns; ++i) b_powers[i] = power_of(b[i], least_factor);

  for (std::size_t row = 0; row < product.a.rows; ++row) {
    const std::span<double> sum = std::span(sums).subspan(row * columns, columns);
    for (std::size_t first = 0; first < depth; first += group) {
      add_group(sum, least_addend, std::span(a).subspan((row * depth) + first, group), least_factor,
                &b[first * columns], &b_powers[first * columns]);
      if (!sums_halves) std::ranges::transform(sum, sum.begin(), cut_to_float);
    }
  }
}

/// Integers are exact in a double, and doubles are added one product at a time.
void accumulate_in_order(const MatrixProduct& product, const MatrixValues& a, const MatrixValues& b,
                         MatrixValues& sums) {
  const unsigned depth = product.a.columns;
  const unsigned columns = product.b.columns;
  for (unsigned row = 0; row < product.a.rows; ++row) {
    for (unsigned k = 0; k < depth; ++k) {
      for (unsigned j = 0; j < columns; ++j) {
        double& sum = sums[(row * columns) + j];
        sum = std::fma(a[(row * depth) + k], b[(k * columns) + j], sum);
      }
    }
  }
}

}  // namespace

void multiply(const MatrixProduct& product, const Registers& registers, std::span<const Slot> sources,
              std::span<const Slot> results) {
  const MatrixValues a = read_matrix(product.a, registers, sources);
  const MatrixValues b = read_matrix(product.b, registers, sources.subspan(product.a.registers));
  MatrixValues sums = read_matrix(product.c, registers, sources.last(product.c.registers));
  if (product.d.element == MatrixElement::s32 || product.d.element == MatrixElement::f64) {
    accumulate_in_order(product, a, b, sums);
  } else {
    accumulate_reals(product, a, b, sums);
  }
  product.d.for_each_element([&](MatrixCell cell, unsigned lane, unsigned number, unsigned shift) {
    const std::uint64_t lower = shift == 0 ? 0 : registers.get(results[number], lane);
    const std::uint64_t bits = element_bits(sums[(cell.row * product.d.columns) + cell.column], product);
    registers.set(results[number], lane, lower | (bits << shift));
  });
}

}  // namespace spanlab::emulator
