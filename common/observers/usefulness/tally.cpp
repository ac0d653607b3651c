#include "observers/usefulness/tally.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "observers/counters/counters.hpp"

namespace spanlab::observers {
namespace {

using emulator::warp_size;

std::uint64_t pair_of(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32 | low; }
std::uint64_t thread_of(const Event& event) { return pair_of(event.block, event.thread); }

/// What the writes to one cell have been so far.
struct CellWrites {
  std::uint64_t count = 0;
  std::uint64_t updates = 0;
  std::uint64_t first_updater = 0;
  std::uint64_t widest_write = 0;  ///< in cells that one warp wrote at once
  bool has_several_updaters = false;
  bool has_several_warps = false;  ///< with no barrier between them
  bool has_collisions = false;
  const Event* last = nullptr;

  void add(const Event& write) {
    if (last != nullptr) {
      const bool is_other_warp = last->thread / warp_size != write.thread / warp_size;
      has_several_warps |= last->block != write.block || (is_other_warp && last->barriers == write.barriers);
    }
    last = &write;
    ++count;
    has_collisions |= write.collides;
    raise_to(widest_write, write.other_cells + 1U);
    if (!write.is_update) return;
    if (updates++ == 0) first_updater = thread_of(write);
    has_several_updaters |= first_updater != thread_of(write);
  }
};

/// `writes` are those to one block's shared memory, or those of one launch to global memory.
void count_sharing(std::span<const Event* const> writes, UsefulCounts& counts) {
  std::unordered_map<std::uint64_t, CellWrites> cells;
  for (const Event* write : writes) cells[pair_of(write->allocation, write->place)].add(*write);
  std::uint64_t striped_cells = 0;
  for (const auto& [place, cell] : cells) {
    if (cell.has_several_warps && !cell.has_collisions) {
      ++striped_cells;
      // `||` stops at the first cell that is set. The cells that were written together with it are stripes all the
      // same.
      raise_to(counts.striped_cells, cell.widest_write);
    }
    if (cell.has_several_updaters) counts.common_updates += cell.updates;
    if (cell.last->kind == Event::Kind::global_write) raise_to(counts.useful_hottest_address, cell.count);
  }
  raise_to(counts.striped_cells, striped_cells);
}

void count_joins(std::span<const Event> events, UsefulCounts& counts) {
  std::unordered_map<std::uint64_t, emulator::PerLane<std::uint32_t>> warps;
  for (const Event& event : events) {
    if (event.kind == Event::Kind::join)
      ++warps[pair_of(event.block, event.thread / warp_size)][event.thread % warp_size];
  }
  for (const auto& [warp, lanes] : warps) {
    std::uint64_t together = 0;
    for (const std::uint32_t joins : lanes) {
      raise_to(counts.thread_work, joins);
      together += joins;
    }
    raise_to(counts.warp_work, together);
    counts.useful_work += together;
  }
}

void count_pass(Event::Kind kind, UsefulCounts& counts) {
  ++counts.passed_between_threads;
  if (kind != Event::Kind::warp_pass) ++counts.passed_between_lanes;
  if (kind != Event::Kind::lane_pass) ++counts.passed_between_warps;
}

void count_write(const Event& write, UsefulCounts& counts) {
  const bool is_global = write.kind == Event::Kind::global_write;
  if (write.collides) ++(is_global ? counts.useful_global_collisions : counts.useful_shared_collisions);
  if (write.is_update) ++(is_global ? counts.global_updates : counts.shared_updates);
  if (write.is_swap) ++counts.useful_swaps;
}

}  // namespace

UsefulCounts tally(std::span<const Event> events, std::span<const ValueGraph::Launch> launches) {
  UsefulCounts counts;
  count_joins(events, counts);
  std::vector<std::uint64_t> reloaded;
  std::map<std::uint32_t, std::vector<const Event*>> shared_writes;  // by block
  std::map<std::size_t, std::vector<const Event*>> global_writes;    // by launch
  std::vector<std::uint64_t> bytes_loaded(launches.size());
  const auto launch_of = [&](const Event& event) {
    return std::ranges::upper_bound(launches, event.block, {}, &ValueGraph::Launch::first_block) - launches.begin() - 1;
  };
  for (const Event& event : events) {
    switch (event.kind) {
      case Event::Kind::join: break;
      case Event::Kind::input_copy: counts.useful_input_bytes += event.place; break;
      case Event::Kind::input_load:
        counts.useful_input_bytes += event.place;
        bytes_loaded[launch_of(event)] += event.place;
        break;
      case Event::Kind::reload: reloaded.push_back(pair_of(event.allocation, event.place)); break;
      case Event::Kind::lane_pass:
      case Event::Kind::warp_pass:
      case Event::Kind::lone_warp_pass: count_pass(event.kind, counts); break;
      case Event::Kind::shared_write:
        count_write(event, counts);
        shared_writes[event.block].push_back(&event);
        break;
      case Event::Kind::global_write: count_write(event, counts); global_writes[launch_of(event)].push_back(&event);
    }
  }
  if (!launches.empty()) {
    counts.reading_occupancy = launches[std::ranges::max_element(bytes_loaded) - bytes_loaded.begin()].occupancy;
  }
  std::ranges::sort(reloaded);
  counts.stored_values = reloaded.size() - std::ranges::unique(reloaded).size();

  std::set<emulator::StreamId> streams;
  for (const auto& [block, writes] : shared_writes) count_sharing(writes, counts);
  for (const auto& [launch, writes] : global_writes) {
    count_sharing(writes, counts);
    streams.insert(launches[launch].stream);
  }
  // A launch can reach an output only by writing to global memory.
  counts.useful_launches = global_writes.size();
  counts.useful_streams = streams.size();
  return counts;
}

}  // namespace spanlab::observers
