#include "observers/race/happens_before.hpp"

#include <algorithm>
#include <utility>

namespace spanlab::observers {

using namespace emulator;

namespace {

constexpr auto block_scope = static_cast<std::size_t>(Scope::block);
constexpr auto device_scope = static_cast<std::size_t>(Scope::device);

/// The word that holds a flag. Shared offsets are small, so they meet no global address.
Address flag_address(const Access& access, unsigned lane) {
  return (access.allocation != nullptr ? access.allocation->address : 0) + access.offsets[lane];
}

bool reaches_device(const Access& access) {
  return access.window == Window::global && access.instruction.memory.scope == Scope::device;
}

Knowledge carried_by(const std::unordered_map<Address, Knowledge>& flags, Address address) {
  const auto found = flags.find(address);
  return found == flags.end() ? 0 : found->second;
}

}  // namespace

void HappensBefore::begin_launch(bool starts_early) {
  has_releases_ = false;
  grid_arrivals_ = 0;
  grid_phase_ends_.clear();
  earlier_launch_ = 0;
  if (starts_early) {
    launched_ = now_;
    earlier_launch_ = releases_.add({.time = tick(), .lanes = all_lanes, .block_synced = now_}, nullptr);
    return;
  }
  releases_.clear();
  if (!device_flags_.empty()) device_flags_ = {};
}

void HappensBefore::wait_for_launch(const Warp& warp, LaneMask lanes) {
  for (const unsigned lane : EachLane{earlier_launch_ != 0 ? lanes : 0}) {
    View& own = own_view(warp, lane);
    own.acquired = releases_.join(own.acquired, earlier_launch_);
  }
}

void HappensBefore::begin_block(const Block& block, std::uint32_t serial) {
  if (blocks_.size() <= block.slot) blocks_.resize(block.slot + 1);
  if (warps_.size() <= block.warps.back().slot) warps_.resize(block.warps.back().slot + 1);
  blocks_[block.slot] = {serial, tick()};
  for (const Warp& warp : block.warps) {
    WarpState& state = warps_[warp.slot];
    state.lanes_synced.reset();
    if (state.has_views) state = {};
  }
}

void HappensBefore::pool(View& into, const View& more) {
  into.acquired = releases_.join(into.acquired, more.acquired);
  for (const std::size_t scope : {block_scope, device_scope}) {
    into.observed[scope] = releases_.join(into.observed[scope], more.observed[scope]);
    into.fenced[scope] = releases_.join(into.fenced[scope], more.fenced[scope]);
  }
}

HappensBefore::View HappensBefore::pooled_view(const Warp& warp, LaneMask lanes) {
  const WarpState& state = warps_[warp.slot];
  View pooled;
  for (const unsigned lane : EachLane{state.has_views ? lanes : 0}) pool(pooled, state.views[lane]);
  return pooled;
}

HappensBefore::View HappensBefore::view_of(const Warp& warp, unsigned lane) {
  View view = blocks_[warp.block->slot].view;
  if (warps_[warp.slot].has_views) pool(view, warps_[warp.slot].views[lane]);
  return view;
}

HappensBefore::View& HappensBefore::own_view(const Warp& warp, unsigned lane) {
  warps_[warp.slot].has_views = true;
  return warps_[warp.slot].views[lane];
}

void HappensBefore::barrier(const Block& block, const Barrier& barrier) {
  BlockState& state = blocks_[block.slot];
  const auto only_arrives = [](const Arrival& arrival) {
    return arrival.path.site().instruction().barrier == BarrierOp::arrive;
  };
  const bool is_whole = barrier.expected_threads == 0 || (barrier.expected_threads >= block.grid->threads_per_block() &&
                                                          std::ranges::none_of(barrier.arrivals, only_arrives));
  if (is_whole) {
    // Threads that have exited count as having arrived.
    state.synced = tick();
    if (block.grid_passes != 0) state.grid_synced = grid_phase_ends_.at(block.grid_passes - 1);
    for (const Warp& warp : block.warps) {
      if (!warps_[warp.slot].has_views) continue;
      pool(state.view, pooled_view(warp, all_lanes));
      warps_[warp.slot] = {};
    }
    return;
  }
  View pooled;
  for (const auto& [warp, path] : barrier.arrivals) {
    pool(pooled, pooled_view(*warp, path.lanes));
    pooled.acquired = releases_.join(pooled.acquired, release(*warp, path.lanes));
  }
  for (const Arrival& arrival : barrier.arrivals) {
    for (const unsigned lane : EachLane{only_arrives(arrival) ? 0 : arrival.path.lanes})
      own_view(*arrival.warp, lane) = pooled;
  }
}

void HappensBefore::sync_warp(const Exchange& exchange) {
  const Warp& warp = exchange.warp;
  WarpState& state = warps_[warp.slot];
  const unsigned threads = std::min(warp_size, warp.block->grid->threads_per_block() - warp.thread(0));
  const LaneMask all_of_warp = all_lanes >> (warp_size - threads);
  tick();
  for (LaneMask rest = exchange.lanes; rest != 0;) {
    const LaneMask named = warp.members[first_lane(rest)];
    const LaneMask group = named & (exchange.lanes | ~warp.alive);
    rest &= ~group;
    if ((all_of_warp & ~group) == 0) {
      state.synced = now_;
    } else {
      sync_some_lanes(state, group);
    }
    if (!state.has_views) continue;
    const View pooled = pooled_view(warp, group);
    for (const unsigned lane : EachLane{group}) state.views[lane] = pooled;
  }
}

void HappensBefore::sync_some_lanes(WarpState& state, LaneMask lanes) const {
  if (!state.lanes_synced) state.lanes_synced = std::make_unique<PerLane<PerLane<Time>>>();
  PerLane<Time> seen{};
  for (const unsigned lane : EachLane{lanes}) {
    const PerLane<Time>& own = (*state.lanes_synced)[lane];
    for (unsigned other = 0; other < warp_size; ++other) seen[other] = std::max(seen[other], own[other]);
  }
  for (const unsigned lane : EachLane{lanes}) seen[lane] = now_;
  for (const unsigned lane : EachLane{lanes}) (*state.lanes_synced)[lane] = seen;
}

/// Lanes that release together share one node, which has what any of them had acquired.
Knowledge HappensBefore::release(const Warp& warp, LaneMask lanes) {
  const BlockState& block = blocks_[warp.block->slot];
  const WarpState& state = warps_[warp.slot];
  has_releases_ = true;
  Knowledge acquired = block.view.acquired;
  PerLane<Time> seen{};
  for (const unsigned lane : EachLane{lanes}) {
    if (state.has_views) acquired = releases_.join(acquired, state.views[lane].acquired);
    if (!state.lanes_synced) continue;
    std::ranges::transform(seen, (*state.lanes_synced)[lane], seen.begin(),
                           [](Time a, Time b) { return std::max(a, b); });
  }
  return releases_.add({tick(), block.serial, warp.index, lanes, block.synced, state.synced, acquired},
                       state.lanes_synced ? &seen : nullptr);
}

void HappensBefore::fence(const Warp& warp, LaneMask lanes) {
  const MemoryForm& form = warp.running.site().instruction().memory;
  const auto widest = static_cast<std::size_t>(form.scope);
  const View& pooled = blocks_[warp.block->slot].view;
  for (const unsigned lane : EachLane{form.acquires() ? lanes : 0}) {
    View& own = own_view(warp, lane);
    for (std::size_t scope = 0; scope <= widest; ++scope) {
      const Knowledge observed = releases_.join(pooled.observed[scope], std::exchange(own.observed[scope], 0));
      own.acquired = releases_.join(own.acquired, observed);
    }
  }
  if (!form.releases()) return;
  const Knowledge released = release(warp, lanes);
  for (const unsigned lane : EachLane{lanes}) {
    std::fill_n(own_view(warp, lane).fenced.begin(), widest + 1, Releases::of_lane(released, lane));
  }
}

void HappensBefore::observe(const Access& access) {
  const BlockState& block = blocks_[access.warp.block->slot];
  if (access.instruction.results().empty() && !access.instruction.memory.acquires()) return;
  if (block.flags.empty() && device_flags_.empty()) return;
  for (const unsigned lane : EachLane{access.lanes}) {
    const Address address = flag_address(access, lane);
    const Scoped carried = {carried_by(block.flags, address),
                            reaches_device(access) ? carried_by(device_flags_, address) : 0};
    if (carried == Scoped{}) continue;
    View seen{.observed = carried};
    if (access.instruction.memory.acquires()) seen = {releases_.join(carried[block_scope], carried[device_scope])};
    pool(own_view(access.warp, lane), seen);
  }
}

/// A flag keeps all that was ever published through it, which is what a chain of atomics does, and errs towards
/// accusing no one.
void HappensBefore::publish(const Access& access) {
  const Warp& warp = access.warp;
  BlockState& block = blocks_[warp.block->slot];
  const bool releases = access.instruction.memory.releases();
  const Knowledge released = releases ? release(warp, access.lanes) : 0;
  tick();
  if (!releases && !warps_[warp.slot].has_views && block.view.fenced == Scoped{}) return;
  for (const unsigned lane : EachLane{access.lanes}) {
    const Knowledge own = Releases::of_lane(released, lane);
    const Scoped fenced = releases ? Scoped{own, own} : view_of(warp, lane).fenced;
    const Address address = flag_address(access, lane);
    if (fenced[block_scope] != 0) {
      Knowledge& carried = block.flags[address];
      carried = releases_.join(carried, fenced[block_scope]);
    }
    if (fenced[device_scope] != 0 && reaches_device(access)) {
      Knowledge& carried = device_flags_[address];
      carried = releases_.join(carried, fenced[device_scope]);
    }
  }
}

/// A block may work between its arrival and its wait. Only what it does there after the last arrival is left unordered.
void HappensBefore::arrive_at_grid(const Block& block) {
  if (++grid_arrivals_ % block.grid->launch.grid.count() == 0) grid_phase_ends_.push_back(tick());
}

PhaseBarrier& HappensBefore::phase_barrier(const Access& access, unsigned lane) {
  return blocks_[access.warp.block->slot].phase_barriers[access.offsets[lane]];
}

void HappensBefore::arrive_at_phase(PhaseBarrier& barrier, const Warp& warp, LaneMask lanes) {
  // This release stays within its block, so it must not count among those that order one block after another.
  const bool had_releases = has_releases_;
  barrier.current.knowledge = releases_.join(barrier.current.knowledge, release(warp, lanes));
  has_releases_ = had_releases;
  if (lanes == all_lanes) barrier.current.whole_warps[warp.index] = now_;
}

void HappensBefore::end_phase(PhaseBarrier& barrier) {
  barrier.ended.knowledge = releases_.join(barrier.ended.knowledge, barrier.current.knowledge);
  barrier.ended.whole_warps = barrier.current.whole_warps;
  barrier.ended.ties.insert(barrier.ended.ties.end(), barrier.current.ties.begin(), barrier.current.ties.end());
  barrier.current.ties.clear();
}

/// A copy may be tied to several barriers, and arrives at the first wait. So each barrier passes on all that have.
void HappensBefore::deliver_copies(PhaseBarrier& barrier, const Block& block) {
  BlockState& state = blocks_[block.slot];
  const Knowledge copies =
      releases_.add({.time = tick(), .block = state.serial, .lanes = all_lanes, .is_instant = true}, nullptr);
  state.delivered_copies = releases_.join(state.delivered_copies, copies);
  barrier.ended.knowledge = releases_.join(barrier.ended.knowledge, state.delivered_copies);
}

/// A wait that fails learns of the phase before, as the one that succeeds will too.
void HappensBefore::wait_for_phase(const PhaseBarrier& barrier, const Warp& warp, LaneMask lanes) {
  if (barrier.ended.knowledge == 0) return;
  for (const unsigned lane : EachLane{lanes}) {
    View& own = own_view(warp, lane);
    own.acquired = releases_.join(own.acquired, barrier.ended.knowledge);
  }
  if (lanes != all_lanes) return;
  WarpTimes& seen = warps_[warp.slot].warps_seen;
  std::ranges::transform(seen, barrier.ended.whole_warps, seen.begin(), [](Time a, Time b) { return std::max(a, b); });
}

bool HappensBefore::orders(const Stamp& earlier, const Warp& warp, unsigned lane) {
  const BlockState& block = blocks_[warp.block->slot];
  const WarpState& state = warps_[warp.slot];
  if (earlier.time < block.grid_synced) return true;
  if (earlier.block == block.serial) {
    if (earlier.time < state.warps_seen[earlier.thread / warp_size]) return true;
    if (earlier.time < block.synced || earlier.thread == warp.thread(lane)) return true;
    if (earlier.thread / warp_size == warp.index) {
      if (earlier.time < state.synced) return true;
      if (state.lanes_synced && earlier.time < (*state.lanes_synced)[lane][earlier.thread % warp_size]) return true;
    }
  }
  return (state.has_views && releases_.covers(state.views[lane].acquired, earlier)) ||
         releases_.covers(block.view.acquired, earlier);
}

bool HappensBefore::fence_would_order(const Stamp& earlier, const Warp& warp, unsigned lane) {
  const Scoped observed = view_of(warp, lane).observed;
  return releases_.covers(observed[device_scope], earlier) || releases_.covers(observed[block_scope], earlier);
}

}  // namespace spanlab::observers
