/// @file
/// From samples of a time to one figure, and when there are enough of them.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>

namespace spanlab::timing {

struct Summary {
  double median_us = 0;
  double spread = 0;  ///< the distance between the quartiles, as a fraction of the median
  std::size_t samples = 0;
};

/// All zeros for no samples.
Summary summarise(std::span<const double> samples_us);

struct StopRule {
  std::size_t fewest_samples = 3;  ///< even for a call that takes seconds
  std::size_t fewest_when_quiet = 16;
  std::size_t most_samples = 96;  ///< a multiple of 16, for the launch cycle that timer.cu describes
  double quiet_spread = 0.01;
  std::chrono::duration<double> time_limit{0.25};

  /// `elapsed` is the host's time since the first sample, which includes resetting and verifying.
  [[nodiscard]] bool is_met(std::span<const double> samples_us, std::chrono::duration<double> elapsed) const;
};

}  // namespace spanlab::timing
