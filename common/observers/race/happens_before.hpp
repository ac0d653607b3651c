/// @file
/// The order between the threads of one launch, by the PTX memory model.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/race/phase_barriers.hpp"
#include "observers/race/releases.hpp"

namespace spanlab::observers {

class HappensBefore {
 public:
  [[nodiscard]] Time now() const { return now_; }
  Time tick() { return ++now_; }
  /// Every access of the block from before this time is ordered before all that it does now.
  [[nodiscard]] Time block_synced(const emulator::Block& block) const { return blocks_[block.slot].synced; }
  /// The same for every access of the launch, because of a grid.sync().
  [[nodiscard]] Time grid_synced(const emulator::Block& block) const { return blocks_[block.slot].grid_synced; }
  [[nodiscard]] std::uint32_t serial(const emulator::Block& block) const { return blocks_[block.slot].serial; }

  /// Whether a thread has fenced or released, so that one block can be ordered after another.
  [[nodiscard]] bool has_releases() const { return has_releases_; }

  /// A launch that starts early may hear from the one before it through flags.
  void begin_launch(bool starts_early);
  void begin_block(const emulator::Block& block, std::uint32_t serial);
  void barrier(const emulator::Block& block, const emulator::Barrier& barrier);
  void sync_warp(const emulator::Exchange& exchange);
  void fence(const emulator::Warp& warp, emulator::LaneMask lanes);
  /// These lanes have waited for the launch before this one. Barriers and flags pass that on.
  void wait_for_launch(const emulator::Warp& warp, emulator::LaneMask lanes);
  bool has_waited_for_launch(const emulator::Warp& warp, unsigned lane) { return orders({launched_}, warp, lane); }
  /// The two halves of a volatile or atomic access. Its own record belongs between them.
  void observe(const emulator::Access& access);
  void publish(const emulator::Access& access);

  void arrive_at_grid(const emulator::Block& block);
  /// The `mbarrier` of an access's lane.
  PhaseBarrier& phase_barrier(const emulator::Access& access, unsigned lane);
  /// These lanes all use that barrier.
  void arrive_at_phase(PhaseBarrier& barrier, const emulator::Warp& warp, emulator::LaneMask lanes);
  void wait_for_phase(const PhaseBarrier& barrier, const emulator::Warp& warp, emulator::LaneMask lanes);
  /// What the block has recorded since the last tick() are copies that a wait for this barrier has seen arrive.
  void deliver_copies(PhaseBarrier& barrier, const emulator::Block& block);
  void end_phase(PhaseBarrier& barrier);

  /// Whether an earlier access of this launch is ordered before what a lane does now.
  bool orders(const Stamp& earlier, const emulator::Warp& warp, unsigned lane);
  /// Whether it would be, had the lane run a fence of the device's scope.
  bool fence_would_order(const Stamp& earlier, const emulator::Warp& warp, unsigned lane);

 private:
  /// By emulator::Scope.
  using Scoped = std::array<Knowledge, 2>;

  /// What a thread has from flags and fences. A barrier pools its threads' views.
  struct View {
    Knowledge acquired = 0;
    Scoped observed{};  ///< from relaxed reads: it counts once a fence follows
    Scoped fenced{};    ///< what any later relaxed write publishes
    friend bool operator==(const View&, const View&) = default;
  };

  struct WarpState {
    Time synced = 0;
    /// After a partial __syncwarp: up to when each lane has seen each other lane.
    std::unique_ptr<emulator::PerLane<emulator::PerLane<Time>>> lanes_synced;
    bool has_views = false;
    emulator::PerLane<View> views{};
    WarpTimes warps_seen{};  ///< through phase barriers. It repeats a part of `views`
  };

  struct BlockState {
    std::uint32_t serial = 0;
    Time synced = 0;
    View view;
    /// What flags carry for this block's threads alone, by address.
    std::unordered_map<emulator::Address, Knowledge> flags;
    Time grid_synced = 0;
    std::unordered_map<std::uint32_t, PhaseBarrier> phase_barriers;  ///< by offset
    Knowledge delivered_copies = 0;
  };

  void pool(View& into, const View& more);
  View pooled_view(const emulator::Warp& warp, emulator::LaneMask lanes);
  View view_of(const emulator::Warp& warp, unsigned lane);
  View& own_view(const emulator::Warp& warp, unsigned lane);
  Knowledge release(const emulator::Warp& warp, emulator::LaneMask lanes);
  void sync_some_lanes(WarpState& state, emulator::LaneMask lanes) const;

  Time now_ = 1;
  Time launched_ = 0;
  Releases releases_;
  bool has_releases_ = false;
  Knowledge earlier_launch_ = 0;  ///< covers the time `launched_` in block 0, a number that no real block has
  std::uint64_t grid_arrivals_ = 0;
  std::vector<Time> grid_phase_ends_;
  std::vector<BlockState> blocks_;
  std::vector<WarpState> warps_;
  std::unordered_map<emulator::Address, Knowledge> device_flags_;
};

}  // namespace spanlab::observers
