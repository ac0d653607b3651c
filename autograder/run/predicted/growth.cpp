#include "run/predicted/growth.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>

namespace spanlab::predicted {
namespace {

/// An error below this is rounding.
constexpr double exact = 1e-9;

/// Returns the two values that `first` and `second` multiply.
std::array<double, 2> terms_of(Law law, double n) {
  switch (law) {
    case Law::constant: return {1, 0};
    case Law::logarithmic: return {1, std::log2(n)};
    case Law::root: return {1, std::sqrt(n)};
    case Law::linear: return {1, n};
    case Law::n_log_n: return {n, n * std::log2(n)};
    case Law::n_root_n: return {n, n * std::sqrt(n)};
    case Law::quadratic: return {n, n * n};
  }
  return {};
}

Fit with_error(Fit fit, std::span<const Sample> samples) {
  double squares = 0;
  double largest = 1;
  for (const auto& [size, count] : samples) {
    const auto [first, second] = terms_of(fit.law, size);
    squares += std::pow(fit.first * first + fit.second * second - count, 2);
    largest = std::max(largest, count);
  }
  fit.error = std::sqrt(squares / static_cast<double>(samples.size())) / largest;
  return fit;
}

/// Measures the error about the mean, but returns the largest size's count, which is the best guide to larger sizes.
Fit fit_constant(std::span<const Sample> samples) {
  double sum = 0;
  for (const Sample& sample : samples) sum += sample.count;
  Fit fit = with_error({.first = sum / static_cast<double>(samples.size())}, samples);
  fit.first = samples.back().count;
  return fit;
}

/// Returns how many times smaller a faster law's error must be. Pure noise achieves that about once in a thousand.
double margin_for(std::size_t samples) {
  constexpr std::array margins{200.0, 25.0, 6.0};
  return margins[std::min(samples - fewest_samples, margins.size() - 1)];
}

std::optional<Fit> best_of(std::initializer_list<Law> laws, std::span<const Sample> samples) {
  std::optional<Fit> best;
  for (const Law law : laws) {
    const std::optional<Fit> fit = fit_law(law, samples);
    if (fit && (!best || fit->error < best->error)) best = fit;
  }
  return best;
}

/// Returns `usual`, unless one of the other laws fits far better.
Fit unless_beaten(const Fit& usual, std::initializer_list<Law> others, std::span<const Sample> samples) {
  const std::optional<Fit> best = best_of(others, samples);
  return best && usual.error > exact && best->error * margin_for(samples.size()) < usual.error ? *best : usual;
}

/// Returns whether each of the last two doublings of the size nearly doubled the count.
bool plainly_grows(std::span<const Sample> samples) {
  constexpr double least_step = 1.35;
  constexpr double least_two_steps = 2.6;
  const auto last = samples.rbegin();
  if (last[0].count < least_step * last[1].count || last[1].count == 0) return false;
  return samples.size() < fewest_samples || last[0].count >= least_two_steps * last[2].count;
}

/// Picks n or a faster law. Over a few doublings the fastest laws resemble n log n, so they must clearly beat it too.
Fit linear_or_faster(const Fit& linear, std::span<const Sample> samples) {
  constexpr double clearly = 3;
  constexpr double beyond_n_log_n = 7;
  const std::optional<Fit> faster = best_of({Law::n_root_n, Law::quadratic}, samples);
  const auto last = samples.rbegin();
  const bool is_steep = last[2].count > 0 && last[0].count > beyond_n_log_n * last[2].count && linear.error > exact &&
                        std::pow(last[0].count / last[1].count, 2) > beyond_n_log_n;
  const Fit best = unless_beaten(linear, {Law::n_log_n, Law::n_root_n, Law::quadratic}, samples);
  const std::optional<Fit> n_log_n = fit_law(Law::n_log_n, samples);
  if (faster && is_steep && faster->error < linear.error) return *faster;
  return !is_trusted(best.law) && n_log_n && n_log_n->error < clearly * best.error ? *n_log_n : best;
}

/// Fits only the last three sizes, if they follow a law exactly. A loop that starts late leaves smaller sizes flat.
std::optional<Fit> exact_at_the_end(std::span<const Sample> samples) {
  if (samples.size() <= fewest_samples || !std::ranges::is_sorted(samples, {}, &Sample::count)) return std::nullopt;
  const std::optional<Fit> fit = best_of({Law::logarithmic, Law::linear}, samples.last(fewest_samples));
  return fit && fit->error < exact ? fit : std::nullopt;
}

}  // namespace

std::string_view name_of(Law law) {
  constexpr auto names = std::to_array<std::string_view>({"1", "log n", "sqrt n", "n", "n log n", "n sqrt n", "n^2"});
  return names.at(static_cast<std::size_t>(law));
}

double Fit::at(double size) const {
  const auto terms = terms_of(law, size);
  return std::max(0.0, first * terms[0] + second * terms[1]);
}

bool is_trusted(Law law) { return law != Law::root && law <= Law::n_log_n; }

std::optional<Fit> fit_law(Law law, std::span<const Sample> samples) {
  if (law == Law::constant) return fit_constant(samples);
  // The normal equations cancel to a few digits, and an exact law must still give whole numbers at 2^30.
  long double aa = 0;
  long double ab = 0;
  long double bb = 0;
  long double ay = 0;
  long double by = 0;
  for (const auto& [size, count] : samples) {
    const auto terms = terms_of(law, size);
    const long double a = terms[0];
    const long double b = terms[1];
    aa += a * a;
    ab += a * b;
    bb += b * b;
    ay += a * count;
    by += b * count;
  }
  const long double determinant = aa * bb - ab * ab;
  if (determinant <= exact * aa * bb) return std::nullopt;
  const Fit fit{law, static_cast<double>((ay * bb - by * ab) / determinant),
                static_cast<double>((by * aa - ay * ab) / determinant)};
  return fit.second > 0 ? std::optional(with_error(fit, samples)) : std::nullopt;
}

Fit fit_growth(std::span<const Sample> samples) {
  const Fit constant = fit_constant(samples);
  if (samples.size() == 1 || samples.rbegin()[0].count <= samples.rbegin()[1].count) return constant;
  const std::optional<Fit> linear = plainly_grows(samples) ? fit_law(Law::linear, samples) : std::nullopt;
  if (samples.size() < fewest_samples) return linear.value_or(constant);
  if (const std::optional<Fit> fit = exact_at_the_end(samples)) return *fit;
  if (linear) return linear_or_faster(*linear, samples);

  const Fit named = unless_beaten(constant, {Law::logarithmic, Law::linear}, samples);
  return unless_beaten(named, {Law::root}, samples);
}

std::string name_of_power(const std::array<double, 3>& counts) {
  constexpr double noticeable = 1.02;
  const auto [quarter, half, whole] = counts;
  if (whole <= noticeable * half || half == 0) return "1";
  // Differences are free of the count's fixed part, but one that has only just begun to grow has none to compare.
  const bool grew_before = half > noticeable * quarter;
  const long power = std::lround(std::log2(grew_before ? (whole - half) / (half - quarter) : whole / half));
  if (power <= 0) return grew_before && power == 0 ? "log n" : "1";
  // The differences overstate a loop that began between two sizes, so the whole count must bear them out.
  const long at_most = std::lround(std::ceil(std::log2(whole / half) - 0.25));
  const long named = std::clamp(at_most, 1L, power);
  return named == 1 ? "n" : "n^" + std::to_string(named);
}

}  // namespace spanlab::predicted
