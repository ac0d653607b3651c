/// @file
/// The `cp.async` copies that threads have started and not yet waited for.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/race/history.hpp"
#include "observers/race/phase_barriers.hpp"

namespace spanlab::observers {

/// What some lanes of a warp read, or what they write, in one asynchronous copy.
struct AsyncCopy {
  Record lane_0;
  const emulator::Allocation* allocation = nullptr;  ///< of the source; null for the target, in shared memory
  unsigned block_slot = 0;
  unsigned bytes = 0;
  emulator::LaneMask lanes = 0;
  emulator::PerLane<std::uint32_t> offsets{};
  emulator::PerLane<std::uint32_t> groups{};  ///< how many groups each lane had committed before
  std::uint64_t number = 0;                   ///< see AsyncCopies::started()
};

/// The functions that take copies return them, and the caller records that they have arrived.
class AsyncCopies {
 public:
  void start(const emulator::Access& access, const Record& lane_0);
  void commit(const emulator::Warp& warp, emulator::LaneMask lanes);
  /// The copies of each lane's groups, but for the latest `groups_left`. One that is not committed is in no group.
  std::vector<AsyncCopy> take_groups(const emulator::Warp& warp, emulator::LaneMask lanes, std::uint32_t groups_left);
  /// All the copies of these lanes, committed or not.
  std::vector<AsyncCopy> take_all(unsigned warp_slot, emulator::LaneMask lanes);
  std::vector<AsyncCopy> take_tied(const CopyTie& tie);
  /// All the copies so far have a lower number than this.
  [[nodiscard]] std::uint64_t started() const { return started_; }
  /// No warp in this slot or a higher one has used an asynchronous copy.
  [[nodiscard]] unsigned warp_slots() const { return static_cast<unsigned>(warps_.size()); }

 private:
  struct WarpCopies {
    std::vector<AsyncCopy> in_flight;
    emulator::PerLane<std::uint32_t> committed{};
  };

  WarpCopies& of(unsigned warp_slot);

  std::vector<WarpCopies> warps_;
  std::uint64_t started_ = 0;
};

}  // namespace spanlab::observers
