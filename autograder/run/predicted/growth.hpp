/// @file
/// Finds how one count grows with size, from a few sizes that each double the one before.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace spanlab::predicted {

/// The laws are ordered from slowest to fastest.
enum class Law : std::uint8_t { constant, logarithmic, root, linear, n_log_n, n_root_n, quadratic };

/// Returns "1", "log n", "sqrt n", "n", "n log n", "n sqrt n" or "n^2".
std::string_view name_of(Law law);

/// Returns whether the law is 1, log n, n or n log n. The others exist only so that they are not mistaken for these.
bool is_trusted(Law law);

/// Two samples fix a law, and a third tests it.
constexpr std::size_t fewest_samples = 3;

struct Sample {
  double size = 0;
  double count = 0;
};

/// The count is `first + second * g(n)` up to Law::linear, and `n * (first + second * g(n) / n)` for faster laws.
struct Fit {
  Law law = Law::constant;
  double first = 0;
  double second = 0;
  double error = 0;  ///< the root mean square of the residuals, as a fraction of the largest count

  [[nodiscard]] double at(double size) const;
};

/// Fits by least squares. Returns nothing if the count does not rise under that law, or all sizes are the same.
std::optional<Fit> fit_law(Law law, std::span<const Sample> samples);

/// Returns the slowest law that the samples allow. Counts that depend on the schedule or on random input are noisy, and
/// noise that is taken for growth is multiplied by thousands, so a faster law must fit far better.
Fit fit_growth(std::span<const Sample> samples);

/// Returns "1", "log n", "n", "n^2", "n^3" and so on, for a count with little noise at three sizes that each double.
std::string name_of_power(const std::array<double, 3>& counts);

}  // namespace spanlab::predicted
