// __syncthreads and the other barriers of a block. A thread that has exited holds none of them up.
#include <algorithm>

#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

/// A barrier with a thread count takes each warp as 32 threads, once all its live lanes are there.
[[gnu::noinline]] unsigned threads_in_whole_warps(const Block& block, const Barrier& barrier) {
  PerLane<LaneMask> arrived{};
  for (const Arrival& arrival : barrier.arrivals) arrived[arrival.warp->index] |= arrival.path.lanes;
  return warp_size * static_cast<unsigned>(std::ranges::count_if(block.warps, [&](const Warp& warp) {
           return arrived[warp.index] != 0 && (warp.alive & ~arrived[warp.index]) == 0;
         }));
}

bool is_complete(const Block& block, const Barrier& barrier) {
  if (barrier.threads == 0) return false;
  if (barrier.expected_threads == 0) return barrier.threads >= block.live_threads;
  return threads_in_whole_warps(block, barrier) >= barrier.expected_threads;
}

void write_reductions(const Barrier& barrier) {
  unsigned votes = 0;
  for (const auto& [warp, path] : barrier.arrivals) {
    const std::span<const Slot> sources = path.site().instruction().sources();
    if (sources.size() > 2) votes += lane_count(warp->registers(*path.context).predicate(sources[2]) & path.lanes);
  }
  for (const auto& [warp, path] : barrier.arrivals) {
    const Instruction& instruction = path.site().instruction();
    if (instruction.results().empty()) continue;
    const Registers registers = warp->registers(*path.context);
    if (instruction.barrier == BarrierOp::count) {
      for (const unsigned lane : EachLane{path.lanes}) registers.set(instruction.results()[0], lane, votes);
    } else {
      const bool holds = instruction.barrier == BarrierOp::all ? votes == barrier.threads : votes != 0;
      registers.set_predicate(instruction.results()[0], holds ? all_lanes : 0, path.lanes);
    }
  }
}

[[gnu::noinline]] void open(const Machine& machine, Block& block, Barrier& barrier) {
  machine.notify(&Observer::on_barrier, block, barrier);
  if (!barrier.arrivals.front().path.site().instruction().results().empty()) write_reductions(barrier);
  for (const auto& [warp, arrived] : barrier.arrivals) {
    for (Path& path : warp->paths) {
      if (path.state == Path::State::at_barrier && path.lanes == arrived.lanes && path.site() == arrived.site()) {
        path.state = Path::State::ready;
        ++path.pc;
      }
    }
  }
  barrier.arrivals.clear();
  barrier.threads = 0;
  ++block.barriers_passed;
}

[[gnu::always_inline]] inline void join(const Machine& machine, Warp& warp, Barrier& barrier,
                                        unsigned expected_threads) {
  const Path& path = warp.running;
  barrier.expected_threads = expected_threads;
  barrier.threads += lane_count(path.lanes);
  barrier.arrivals.push_back({&warp, {path.context, path.pc, path.lanes}});
  if (is_complete(*warp.block, barrier)) open(machine, *warp.block, barrier);
}

}  // namespace

void arrive_at_barrier(Machine& machine, Warp& warp, const Instruction& instruction, const Registers& registers) {
  const Path& path = warp.running;
  const std::span<const Slot> sources = instruction.sources();
  const unsigned lane = first_lane(path.lanes);
  const auto number = static_cast<unsigned>(registers.get(sources[0], lane) % Block::barrier_count);
  // The branch lets the processor go ahead with barrier 0, which nearly all are, before it has read the number.
  if (number == 0) [[likely]] {
    join(machine, warp, warp.block->barriers[0], static_cast<unsigned>(registers.get(sources[1], lane)));
  } else {
    join(machine, warp, warp.block->barriers[number], static_cast<unsigned>(registers.get(sources[1], lane)));
  }
}

void complete_barriers(Machine& machine, Block& block) {
  for (Barrier& barrier : block.barriers) {
    if (is_complete(block, barrier)) open(machine, block, barrier);
  }
}

void note_grid_barrier(Machine& machine, Block& block, const Access& access) {
  if (access.writes()) {
    ++block.grid_arrivals;
    ++machine.grid_arrivals;
    return;
  }
  block.polls_grid = !machine.has_grid_caught_up_with(block);
  if (!block.polls_grid) block.grid_passes = block.grid_arrivals;
}

}  // namespace spanlab::emulator
