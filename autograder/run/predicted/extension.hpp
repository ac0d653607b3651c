/// @file
/// Extrapolates the counts of a whole dry run, and tests the method on a size that it has not seen.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "run/predicted/launch_series.hpp"

namespace spanlab::predicted {

observers::Counts total_of(const runtime::Trace& trace);

struct Extension {
  runtime::Trace trace;                       ///< the dry run's, with counts
  std::map<std::string, std::string> growth;  ///< of each total that is neither 0 nor a guess
  std::string doubt;                          ///< see ExtendedLaunch
  std::uint64_t needed_size = 0;
  bool is_rough = false;  ///< much of it rests on series that larger runs would improve
};

Extension extend(std::span<const SampledRun> runs, const SampledRun& dry_run);

/// Says how the method failed its test.
struct Miss {
  std::string reason;
  bool is_mild = false;  ///< a prediction with a wide range is still of use
};

/// Predicts the largest run from the smaller ones and a `dry_run` of its size. Returns what is wrong, if anything.
std::optional<Miss> validate_on_largest_sample(std::span<const SampledRun> runs, const SampledRun& dry_run);

/// Returns the reason to give when the launches depend on results that could not be predicted.
std::string unforeseen_at(std::uint64_t n);

/// Returns "2^20", or the digits of a size that is not a power of two.
std::string sample_size_text(std::uint64_t n);

}  // namespace spanlab::predicted
