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

inline bool is_launch(const runtime::TracedStep& traced) { return traced.step.kind == model::Step::Kind::launch; }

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

/// Compares the counts that decide a time. `fault` opens the reason, and `n` is the size of both.
std::optional<Miss> miss_between(const observers::Counts& expected, const observers::Counts& counted, std::uint64_t n,
                                 std::string_view fault);

/// Predicts the largest run from the smaller ones and a `dry_run` of its size. Returns what is wrong, if anything.
std::optional<Miss> validate_on_largest_sample(std::span<const SampledRun> runs, const SampledRun& dry_run);

/// Returns the reason to give when the launches depend on results that could not be predicted.
std::string unforeseen_at(std::uint64_t n);

/// Returns "2^20", or the digits of a size that is not a power of two.
std::string sample_size_text(std::uint64_t n);

}  // namespace spanlab::predicted
