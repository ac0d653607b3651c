// Floating-point arithmetic. The plain forms of f32 and f64 are vectorised. Every other form is computed in double
// precision and then rounded, which gives the correctly rounded result: a double has over twice the digits.
#include <algorithm>
#include <cmath>

#include "emulator/compute/decoder.hpp"
#include "emulator/compute/integers.hpp"
#include "emulator/compute/reals.hpp"

namespace spanlab::emulator::compute {
namespace {

// clang-format off
template <class T> T real_add(T a, T b) { return settled(a + b, b, a); }
template <class T> T real_subtract(T a, T b) { return settled(a - b, b, a); }
template <class T> T real_multiply(T a, T b) { return settled(a * b, b, a); }
template <class T> T real_divide(T a, T b) { return settled(a / b, a, b); }
template <class T> T real_multiply_add(T a, T b, T c) { return settled(std::fma(a, b, c), b, c, a); }
template <class T> T reciprocal(T a) { return settled(1 / a, a); }
template <class T> T square_root(T a) { return settled(std::sqrt(a), a); }
template <class T> T real_negate(T a) { return settled(-a, a); }
template <class T> T real_magnitude(T a) { return settled(std::abs(a), a); }
template <class T> T copy_sign(T sign, T value) { return std::copysign(value, sign); }
// clang-format on

/// A number beats NaN, and -0 is less than +0.
template <bool greatest, class T>
T extreme(T a, T b) {
  const Cell<T> of_equals = greatest ? to_cell(a) & to_cell(b) : to_cell(a) | to_cell(b);
  const bool first_wins = greatest ? a > b : a < b;
  T chosen = first_wins ? a : b;
  chosen = a == b ? std::bit_cast<T>(of_equals) : chosen;
  return settled(std::isnan(b) ? a : chosen, b, a);
}

struct Reals {
  double a;
  double b;
  double c;
};
using RealFunction = double (*)(Reals, Options);

Results apply_to_elements(RealFunction function, const Operands& in, Options options) {
  const auto element = [&](unsigned shift) {
    const auto read = [&](std::uint64_t bits) { return real_value(bits >> shift, options.type, options.flush); };
    return real_bits(function({read(in.a), read(in.b), read(in.c)}, options), options);
  };
  return packed_half_types.contains(options.type) ? element(16) << 16 | element(0) : element(0);
}

template <RealFunction function>
Results on_elements(const Operands& in, Options options) {
  return apply_to_elements(function, in, options);
}

/// The handler for any format and options.
template <RealFunction function>
constexpr Handler general = one_by_one<on_elements<function>>;

template <double (*function)(double)>
double unary(Reals in, Options) {
  return function(in.a);
}

template <double (*function)(double, double)>
double binary(Reals in, Options) {
  return function(in.a, in.b);
}

double general_multiply_add(Reals in, Options options) {
  const double sum = real_multiply_add(in.a, in.b, in.c);
  if (options.type == Type::f64 || options.rounding != Rounding::nearest) return sum;
  // Only here can rounding twice differ from rounding once. The product is exact, so Knuth's two-sum gives the error.
  const double product = in.a * in.b;
  const double part_of_c = sum - product;
  return round_to_odd(sum, (product - (sum - part_of_c)) + (in.c - part_of_c));
}

template <bool greatest>
double general_extreme(Reals in, Options options) {
  if (options.keep_nan && (std::isnan(in.a) || std::isnan(in.b))) return in.a + in.b;
  if (!options.by_magnitude) return extreme<greatest>(in.a, in.b);
  const double chosen = extreme<greatest>(std::abs(in.a), std::abs(in.b));
  return std::signbit(in.a) == std::signbit(in.b) ? chosen : -chosen;
}

/// The three handlers of an instruction.
struct Family {
  Handler plain_f32;
  Handler plain_f64;
  Handler general;
};

Computation bind_family(const Decoder& decoder, const Family& family, unsigned source_count) {
  const Options options = decoder.options;
  const bool plain = options.rounding == Rounding::nearest && !options.flush && !options.saturate && !options.rectify &&
                     !options.keep_nan && !options.by_magnitude;
  Handler handler = family.general;
  if (plain && options.type == Type::f32) handler = family.plain_f32;
  if (plain && options.type == Type::f64) handler = family.plain_f64;
  return decoder.bind_alike(handler, source_count);
}

void take_format(Decoder& decoder, TypeSet allowed) {
  decoder.take_type(allowed);
  decoder.options.flush = decoder.take("ftz");
}

template <auto f32, auto f64>
Computation decode_real_binary(Decoder& decoder) {
  take_format(decoder, float_types);
  decoder.take_rounding();
  decoder.options.saturate = decoder.take("sat");
  return bind_family(decoder, {lanewise<f32>, lanewise<f64>, general<binary<f64>>}, 2);
}

Computation decode_multiply_add(Decoder& decoder) {
  take_format(decoder, float_types);
  decoder.take_rounding();
  decoder.options.saturate = decoder.take("sat");
  decoder.options.rectify = decoder.take("relu");
  constexpr Family family{lanewise<real_multiply_add<float>>, lanewise<real_multiply_add<double>>,
                          general<general_multiply_add>};
  return bind_family(decoder, family, 3);
}

template <bool greatest>
Computation decode_real_extreme(Decoder& decoder) {
  take_format(decoder, float_types);
  decoder.options.keep_nan = decoder.take("NaN");
  decoder.options.by_magnitude = decoder.take("xorsign") && decoder.take("abs");
  constexpr Family family{lanewise<extreme<greatest, float>>, lanewise<extreme<greatest, double>>,
                          general<general_extreme<greatest>>};
  return bind_family(decoder, family, 2);
}

template <auto f32, auto f64>
constexpr Family unary_family{lanewise<f32>, lanewise<f64>, general<unary<f64>>};

template <auto f32, auto f64>
Computation decode_sign_change(Decoder& decoder) {
  take_format(decoder, float_types);
  return bind_family(decoder, unary_family<f32, f64>, 1);
}

Computation decode_copy_sign(Decoder& decoder) {
  const bool single = decoder.take_type(real_types) == Type::f32;
  return steered(0, decoder.bind_alike(single ? lanewise<copy_sign<float>> : lanewise<copy_sign<double>>, 2));
}

// Approximate instructions get the correctly rounded result, which is inside every bound that the ISA gives.

/// div.approx multiplies by the reciprocal, which is flushed to zero for the largest divisors.
double divide_fast(double a, double b) { return std::abs(b) > 0x1p126 ? a * std::copysign(0.0, b) : a / b; }

Computation decode_divide(Decoder& decoder) {
  take_format(decoder, real_types);
  const bool single = decoder.options.type == Type::f32;
  if (single && decoder.take("approx")) return decoder.bind_alike(general<binary<divide_fast>>, 2);
  if (!single || !decoder.take("full")) decoder.take_rounding();
  return bind_family(
      decoder, {lanewise<real_divide<float>>, lanewise<real_divide<double>>, general<binary<real_divide<double>>>}, 2);
}

/// The .approx.ftz.f64 forms read and write only a double's upper word.
template <double (*function)(double)>
Results on_upper_word(const Operands& in, Options options) {
  constexpr std::uint64_t upper_word = ~low_bits(32);
  const double result = function(real_value(in.a & upper_word, Type::f64, true));
  return std::isnan(result) ? std::uint64_t{canonical_nan32} << 32 : real_bits(result, options) & upper_word;
}

Computation decode_reciprocal(Decoder& decoder) {
  take_format(decoder, real_types);
  if (!decoder.take("approx")) {
    decoder.take_rounding();
  } else if (decoder.options.type == Type::f64) {
    return decoder.bind_alike(one_by_one<on_upper_word<reciprocal<double>>>, 1);
  }
  return bind_family(decoder, unary_family<reciprocal<float>, reciprocal<double>>, 1);
}

Computation decode_square_root(Decoder& decoder) {
  take_format(decoder, real_types);
  if (!decoder.take("approx")) decoder.take_rounding();
  return bind_family(decoder, unary_family<square_root<float>, square_root<double>>, 1);
}

double reciprocal_root(double a) { return settled(1 / std::sqrt(a), a); }
double sine(double a) { return std::sin(a); }
double cosine(double a) { return std::cos(a); }
double logarithm(double a) { return std::log2(a); }
double power_of_two(double a) { return std::exp2(a); }
double hyperbolic_tangent(double a) { return std::tanh(a); }

template <double (*function)(double)>
Computation decode_approximation(Decoder& decoder) {
  take_format(decoder, float_types);
  decoder.require_one_of({"approx"});
  const bool upper_word = decoder.options.type == Type::f64 && decoder.options.flush;
  return decoder.bind_alike(upper_word ? one_by_one<on_upper_word<function>> : general<unary<function>>, 1);
}

}  // namespace

std::span<const Rule> floating_point_rules() {
  static constexpr Rule rules[] = {
      {"add", decode_real_binary<real_add<float>, real_add<double>>},
      {"sub", decode_real_binary<real_subtract<float>, real_subtract<double>>},
      {"mul", decode_real_binary<real_multiply<float>, real_multiply<double>>},
      {"fma", decode_multiply_add},
      {"mad", decode_multiply_add},
      {"min", decode_real_extreme<false>},
      {"max", decode_real_extreme<true>},
      {"neg", decode_sign_change<real_negate<float>, real_negate<double>>},
      {"abs", decode_sign_change<real_magnitude<float>, real_magnitude<double>>},
      {"copysign", decode_copy_sign},
      {"div", decode_divide},
      {"rcp", decode_reciprocal},
      {"sqrt", decode_square_root},
      {"rsqrt", decode_approximation<reciprocal_root>},
      {"sin", decode_approximation<sine>},
      {"cos", decode_approximation<cosine>},
      {"lg2", decode_approximation<logarithm>},
      {"ex2", decode_approximation<power_of_two>},
      {"tanh", decode_approximation<hyperbolic_tangent>},
  };
  return rules;
}

}  // namespace spanlab::emulator::compute
