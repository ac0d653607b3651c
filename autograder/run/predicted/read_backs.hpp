/// @file
/// Predicts the small results that host code copies back, which a dry run must supply.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "run/predicted/launch_series.hpp"

namespace spanlab::predicted {

/// Holds the bytes of each result, in the order in which the host reads them.
using ReadBacks = std::vector<std::vector<std::byte>>;

ReadBacks read_backs_of(const SampledRun& run);

/// Predicts the results at the size of `call`, whose trace is not used. Each 32-bit word is fitted like a count.
ReadBacks expected_read_backs(std::span<const SampledRun> runs, const SampledRun& call);

/// Returns whether each pair of words differs by no more than the noise of a random input.
bool are_near(const ReadBacks& a, const ReadBacks& b);

}  // namespace spanlab::predicted
