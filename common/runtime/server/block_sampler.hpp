/// @file
/// Runs a few blocks of a launch that is too large to run, each of which stands for a part of the grid.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "observers/watcher.hpp"
#include "runtime/trace.hpp"

namespace spanlab::runtime {

/// One object serves the launches of one call, which share a budget.
class BlockSampler {
 public:
  /// Returns samples whose weights add up to the grid, or an empty list if the budget is spent and the kernel has been
  /// sampled before. Returns nothing if a block fails or reaches the limit of steps.
  std::optional<std::vector<BlockSample>> sample(const emulator::Launch& launch, const Sampling& limits,
                                                 observers::Watcher& watcher);

 private:
  std::uint64_t spent_ = 0;
  std::uint64_t launches_ = 0;
  std::set<std::string> kernels_;
};

}  // namespace spanlab::runtime
