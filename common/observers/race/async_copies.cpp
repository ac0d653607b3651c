#include "observers/race/async_copies.hpp"

namespace spanlab::observers {

using namespace emulator;

namespace {

/// Splits off, from each copy, the lanes that `choose` returns for it.
template <class Choose>
std::vector<AsyncCopy> take_lanes(std::vector<AsyncCopy>& copies, Choose choose) {
  std::vector<AsyncCopy> taken;
  for (AsyncCopy& copy : copies) {
    const LaneMask lanes = copy.lanes & choose(copy);
    if (lanes == 0) continue;
    taken.emplace_back(copy).lanes = lanes;
    copy.lanes &= ~lanes;
  }
  std::erase_if(copies, [](const AsyncCopy& copy) { return copy.lanes == 0; });
  return taken;
}

}  // namespace

AsyncCopies::WarpCopies& AsyncCopies::of(unsigned warp_slot) {
  if (warps_.size() <= warp_slot) warps_.resize(warp_slot + 1);
  return warps_[warp_slot];
}

void AsyncCopies::start(const Access& access, const Record& lane_0) {
  WarpCopies& copies = of(access.warp.slot);
  copies.in_flight.push_back({lane_0, access.allocation, access.warp.block->slot, access.instruction.memory.bytes,
                              access.lanes, access.offsets, copies.committed, started_++});
}

void AsyncCopies::commit(const Warp& warp, LaneMask lanes) {
  WarpCopies& copies = of(warp.slot);
  for (const unsigned lane : EachLane{lanes}) ++copies.committed[lane];
}

std::vector<AsyncCopy> AsyncCopies::take_groups(const Warp& warp, LaneMask lanes, std::uint32_t groups_left) {
  WarpCopies& copies = of(warp.slot);
  return take_lanes(copies.in_flight, [&](const AsyncCopy& copy) {
    return lanes & where_below(groups_left, Words::load(copies.committed.data()) - Words::load(copy.groups.data()));
  });
}

std::vector<AsyncCopy> AsyncCopies::take_all(unsigned warp_slot, LaneMask lanes) {
  return take_lanes(of(warp_slot).in_flight, [&](const AsyncCopy&) { return lanes; });
}

std::vector<AsyncCopy> AsyncCopies::take_tied(const CopyTie& tie) {
  return take_lanes(of(tie.warp_slot).in_flight,
                    [&](const AsyncCopy& copy) { return copy.number < tie.started ? tie.lanes : 0; });
}

}  // namespace spanlab::observers
