/// @file
/// Matches a launch at the real size with launches at the sizes that ran.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "runtime/trace.hpp"

namespace spanlab::predicted {

/// Records one call of the task. In a list of sampled runs, each has twice the size of the one before.
struct SampledRun {
  std::uint64_t n = 0;
  grading::Numbers variables;
  runtime::Trace trace;
};

struct SampledLaunch {
  const SampledRun* run = nullptr;
  const runtime::TracedStep* launch = nullptr;

  [[nodiscard]] double blocks() const { return static_cast<double>(launch->step.blocks); }
};

/// Follows one launch through several sizes: for example, the kernel's third launch, or its last but one.
struct LaunchSeries {
  std::vector<SampledLaunch> launches;  ///< smallest first, ending with the largest run
  std::size_t place = 0;                ///< among the kernel's launches
  bool is_from_the_end = false;
  bool grid_grows = false;  ///< if false, all its launches have the same number of blocks
  bool load_grows = false;  ///< whether its memory accesses grow

  [[nodiscard]] const SampledLaunch& largest() const { return launches.back(); }
};

/// Treats a launch at the real size as a further launch of a series.
struct LaunchMatch {
  const LaunchSeries* series = nullptr;
  double ratio = 1;  ///< of its size to that of the series' largest launch, judged by their arguments
  double n = 0;      ///< the input size at which the series would make such a launch
  bool has_size_argument = false;
  double distance = 0;  ///< in doublings
};

/// Holds all launch series of one kernel. It points into the sampled runs.
class KernelHistory {
 public:
  KernelHistory(const std::string& kernel, std::span<const SampledRun> runs);

  /// Returns true if the largest run did not launch the kernel.
  [[nodiscard]] bool is_empty() const { return all_series_.empty(); }

  /// Returns the series that match launch number `place` of the kernel's `launches` in `call`, nearest first by scaled
  /// arguments and grid. If every size makes equally many launches, only series in the same place can match.
  [[nodiscard]] std::vector<LaunchMatch> matches_for(const runtime::TracedStep& launch, std::size_t place,
                                                     std::size_t launches, const SampledRun& call) const;

 private:
  std::vector<LaunchSeries> all_series_;
  std::size_t steady_launches_ = 0;  ///< 0 unless the largest sizes all make the same number
};

}  // namespace spanlab::predicted
