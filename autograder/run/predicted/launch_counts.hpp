/// @file
/// Extrapolates the counts of one launch at the real size from those of its series.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "run/predicted/growth.hpp"
#include "run/predicted/launch_series.hpp"

namespace spanlab::predicted {

/// Says what happens to a count when a launch has more blocks of the same kind.
enum class Scope : std::uint8_t {
  grid,     ///< it adds up
  block,    ///< it belongs to one block, and stays
  address,  ///< it belongs to one address, and adds up if the blocks share that
};

Scope scope_of(const observers::Measure& measure);

/// Sets the counts that a launch's shape gives exactly.
void count_shape(const model::Step& launch, observers::Counts& counts);

struct ExtendedLaunch {
  observers::Counts counts;
  std::vector<Law> laws;          ///< in the order of observers::measures(); an untrusted law marks a guess
  bool is_rough = false;          ///< its series has few sizes or few blocks, or has not yet begun to loop
  std::string doubt;              ///< why the counts are not to be trusted, if so
  std::uint64_t needed_size = 0;  ///< the size that must run to remove a doubt or a guess; 0 if none would
};

/// Extrapolates from the first match. A count with an untrusted law is taken from the next match that has no doubt: a
/// level's traffic may rise quadratically while it stays within one block, which says nothing about the real size.
ExtendedLaunch extend_launch(const runtime::TracedStep& launch, std::span<const LaunchMatch> matches,
                             const SampledRun& call);

}  // namespace spanlab::predicted
