/// @file
/// Programmatic dependent launch: what a launch may still be doing when the next one in its stream starts early.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "observers/race/history.hpp"

namespace spanlab::observers {

/// The next launch starts once every block has triggered it or has ended. Neither makes the block's writes visible:
/// that takes a fence before the trigger, or a wait in the next launch.
class EarlyStarts {
 public:
  void clear() {
    if (!blocks_.empty()) blocks_ = {};
  }
  void note_device_fence(std::uint32_t block, Time now) { blocks_[block].last_fence = now; }
  void note_trigger(std::uint32_t block, Time now) {
    BlockTimes& times = blocks_[block];
    times.trigger = now;
    times.fence_before_trigger = times.last_fence;
  }
  [[nodiscard]] bool has_triggered(std::uint32_t block) const { return times_of(block).trigger != Record::never; }

  /// Whether an access is over before the next launch starts. One thread's fence counts for its whole block, and so
  /// does the block's last trigger. Both err towards accusing no one.
  [[nodiscard]] bool is_over(const Record& access, AccessKind kind) const {
    const BlockTimes times = times_of(access.block);
    if (!is_write(kind)) return access.time < times.trigger;
    return access.time < (times.trigger != Record::never ? times.fence_before_trigger : times.last_fence);
  }

 private:
  struct BlockTimes {
    Time trigger = Record::never;
    Time fence_before_trigger = 0;
    Time last_fence = 0;
  };

  [[nodiscard]] BlockTimes times_of(std::uint32_t block) const {
    const auto found = blocks_.find(block);
    return found == blocks_.end() ? BlockTimes{} : found->second;
  }

  std::unordered_map<std::uint32_t, BlockTimes> blocks_;  ///< by serial number
};

}  // namespace spanlab::observers
