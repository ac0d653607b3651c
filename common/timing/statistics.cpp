#include "timing/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace spanlab::timing {
namespace {

double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

}  // namespace

Summary summarise(std::span<const double> samples_us) {
  if (samples_us.empty()) return {};
  std::vector<double> sorted(samples_us.begin(), samples_us.end());
  std::ranges::sort(sorted);
  const double median = quantile(sorted, 0.5);
  const double between_quartiles = quantile(sorted, 0.75) - quantile(sorted, 0.25);
  return {.median_us = median, .spread = median > 0 ? between_quartiles / median : 0, .samples = sorted.size()};
}

bool StopRule::is_met(std::span<const double> samples_us, std::chrono::duration<double> elapsed) const {
  if (samples_us.size() < fewest_samples) return false;
  if (samples_us.size() >= most_samples || elapsed >= time_limit) return true;
  return samples_us.size() >= fewest_when_quiet && summarise(samples_us).spread <= quiet_spread;
}

}  // namespace spanlab::timing
