#include "run/traced/trace_view.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

namespace spanlab::traced {
namespace {

using emulator::Window;
using replay::Index;
using replay::none;

/// A launch with more blocks than this is shown by one of them, beside those in focus.
constexpr std::uint64_t most_blocks_shown = 8;
/// A global array with at most so many cells is shown whole.
constexpr std::uint32_t small_array_cells = 1024;
/// So many cells are shown on each side of the wrong one, and at the start of an array that no shown block used.
constexpr std::uint32_t cells_for_context = 32;
/// With more launches than this, only those with a shown block get a stop.
constexpr std::size_t most_listed_launches = 200;

/// The emulator keeps the arguments of a launch in global memory too.
bool is_programs_array(const replay::Memory& memory) {
  return memory.window == Window::global && (memory.initial.empty() || memory.name != "parameters");
}

}  // namespace

TraceView::TraceView(const replay::Replay& replay, const Wording& wording, std::span<const replay::BlockName> focus,
                     std::optional<replay::Place> cell, std::size_t most_values)
    : replay_(replay),
      recording_(replay.recording()),
      wording_(wording),
      shown_blocks_(recording_.blocks.size()),
      array_by_memory_(recording_.memories.size(), none),
      barriers_(recording_.blocks.size()) {
  choose_blocks(focus, most_values);
  choose_cells(cell);
  find_matrices();
  add_stops();
}

bool TraceView::shows_step(Index step) const {
  const replay::Step& taken = recording_.steps.at(step);
  return step < end_ && !taken.is_host() && shown_blocks_.at(recording_.warps.at(taken.warp).block);
}

std::size_t TraceView::values_made_by(Index step) const {
  const replay::Site& site = replay_.site_of(step);
  std::size_t count =
      site.opcode == replay::Opcode::application ? emulator::lane_count(recording_.steps[step].lanes) : 0;
  for (const replay::Access& access : site.value_count > 0 ? replay_.accesses_of(step) : std::span<replay::Access>{}) {
    if (recording_.memories.at(access.memory).window != Window::local) {
      count += std::size_t{emulator::lane_count(access.lanes)} * site.value_count;
    }
  }
  return count;
}

void TraceView::choose_blocks(std::span<const replay::BlockName> focus, std::size_t most_values) {
  std::vector<std::size_t> values(recording_.blocks.size());
  for (Index warp = 0; warp < recording_.warps.size(); ++warp) {
    const Index block = recording_.warps[warp].block;
    if (!recording_.blocks.at(block).is_selected()) continue;
    for (const Index step : replay_.steps_of(warp)) values[block] += values_made_by(step);
  }
  const auto rank_of = [&](Index block) {
    const replay::Block& it = recording_.blocks[block];
    const auto place = std::ranges::find(focus, replay::BlockName{it.launch, it.number}) - focus.begin();
    return std::tuple(static_cast<std::size_t>(place), it.number, it.launch);
  };
  std::vector<Index> order(recording_.blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Index block) { return !recording_.blocks[block].is_selected(); });
  std::ranges::sort(order, {}, rank_of);

  std::size_t total = 0;
  std::set<Index> launches;
  for (const Index block : order) {
    const Index launch = recording_.blocks[block].launch;
    const bool is_in_focus = std::get<0>(rank_of(block)) < focus.size();
    const bool is_wanted =
        is_in_focus || !launches.contains(launch) || recording_.launches.at(launch).grid.count() <= most_blocks_shown;
    if (!is_wanted || (total > 0 && total + values[block] > most_values * (is_in_focus ? 2 : 1))) continue;
    shown_blocks_[block] = true;
    total += values[block];
    launches.insert(launch);
  }
  for (total = 0; end_ < replay_.end() && total <= 2 * most_values;) {
    if (shows_step(end_++)) total += values_made_by(end_ - 1);
  }
}

void TraceView::choose_cells(std::optional<replay::Place> cell) {
  std::vector<std::vector<std::uint32_t>> used(recording_.memories.size());
  const auto add = [&](Index memory, std::uint32_t first, std::uint32_t end) {
    end = std::min(end, recording_.memories.at(memory).bytes / wording_.cell_bytes(memory));
    for (std::uint32_t each = first; each < end; ++each) used[memory].push_back(each);
  };
  for (const replay::Access& access : recording_.accesses) {
    if (!shows_step(access.step) || recording_.memories[access.memory].window == Window::local) continue;
    const replay::Site& site = replay_.site_of(access.step);
    const std::uint32_t bytes = wording_.cell_bytes(access.memory);
    for (const unsigned lane : emulator::EachLane{access.lanes}) {
      const auto offset = static_cast<std::uint32_t>(recording_.rows.get(access.first_row, access.lanes, lane));
      add(access.memory, offset / bytes, ((offset + (site.value_count * site.value_bytes) - 1) / bytes) + 1);
    }
  }
  if (cell) {
    const std::uint32_t middle = cell->offset / wording_.cell_bytes(cell->memory);
    add(cell->memory, middle - std::min(middle, cells_for_context), middle + cells_for_context);
  }
  constexpr std::size_t most_unused_arrays = 16;
  std::size_t unused_arrays = 0;
  for (Index index = 0; index < used.size(); ++index) {
    const replay::Memory& memory = recording_.memories[index];
    const bool is_shared = memory.window == Window::shared;
    if (is_shared ? !shown_blocks_.at(memory.owner) : !is_programs_array(memory)) continue;
    if (used[index].empty() && !is_shared && ++unused_arrays > most_unused_arrays) continue;
    if (is_shared || memory.bytes / wording_.cell_bytes(index) <= small_array_cells) add(index, 0, UINT32_MAX);
    if (used[index].empty()) add(index, 0, cells_for_context);
    if (used[index].empty()) continue;
    std::ranges::sort(used[index]);
    used[index].erase(std::ranges::unique(used[index]).begin(), used[index].end());
    array_by_memory_[index] = static_cast<Index>(arrays_.size());
    arrays_.push_back({index, std::move(used[index])});
  }
}

/// An array is a matrix if a step in x of the thread's index moves one cell and a step in y moves many, or the reverse.
void TraceView::find_matrices() {
  using Corner = std::array<std::optional<std::int64_t>, 3>;  // the cells of threads (0, 0), (1, 0) and (0, 1)
  std::map<std::tuple<Index, Index, Index>, Corner> corners;  // by array, site and block
  for (const replay::Access& access : recording_.accesses) {
    const Index array = array_by_memory_[access.memory];
    if (array == none || !shows_step(access.step) || arrays_[array].row_cells != 0) continue;
    const replay::Step& step = recording_.steps[access.step];
    const emulator::Dim3 shape = recording_.launches[replay_.block_of(access.step).launch].block;
    if (shape.x < 2 || shape.y < 2) continue;
    Corner& corner = corners[{array, step.site, recording_.warps[step.warp].block}];
    const std::array<std::uint32_t, 3> threads{0, 1, shape.x};
    for (std::size_t i = 0; i < threads.size(); ++i) {
      const unsigned lane = threads[i] % emulator::warp_size;
      if (corner[i] || replay_.thread_of({access.step, lane}) != threads[i] ||
          !emulator::contains(access.lanes, lane)) {
        continue;
      }
      corner[i] = recording_.rows.get(access.first_row, access.lanes, lane) / wording_.cell_bytes(access.memory);
    }
    if (!corner[0] || !corner[1] || !corner[2]) continue;
    const auto [near, far] = std::minmax({std::abs(*corner[1] - *corner[0]), std::abs(*corner[2] - *corner[0])});
    if (near >= 1 && far >= 2 * near) arrays_[array].row_cells = static_cast<std::uint32_t>(far);
  }
}

void TraceView::add_stop_of_transfer(Index index) {
  const replay::Transfer& transfer = recording_.transfers[index];
  const Stop last = stops_.back();
  // The rows of a 2-D copy, and the pieces of a long one, come from one call.
  const bool continues = last.transfer != none && same_place(recording_.transfers[last.transfer].call, transfer.call);
  const bool is_input = stops_.size() == 1 && transfer.kind == replay::Transfer::Kind::contents;
  if (!continues && !is_input && array_of(transfer.to.memory) != none && transfer.step < end_) {
    stops_.push_back({.transfer = index});
  }
  transfer_stops_.push_back(static_cast<std::uint32_t>(stops_.size() - 1));
}

void TraceView::add_stops() {
  std::vector<Index> longest_blocks(recording_.launches.size(), none);  // by launch: the one with most barriers
  for (const replay::Barrier& barrier : recording_.barriers) {
    if (shown_blocks_.at(barrier.block) && barrier.step <= end_) barriers_[barrier.block].push_back(&barrier);
  }
  for (Index block = 0; block < barriers_.size(); ++block) {
    Index& longest = longest_blocks.at(recording_.blocks[block].launch);
    if (shown_blocks_[block] && (longest == none || barriers_[block].size() > barriers_[longest].size()))
      longest = block;
  }
  stops_.emplace_back();
  const auto add_transfers_before = [&](Index step) {
    const std::vector<replay::Transfer>& all = recording_.transfers;
    while (transfer_stops_.size() < all.size() && all[transfer_stops_.size()].step < step) {
      add_stop_of_transfer(static_cast<Index>(transfer_stops_.size()));
    }
  };
  for (Index launch = 0; launch < recording_.launches.size(); ++launch) {
    add_transfers_before(recording_.launches[launch].first_step);
    const auto first = static_cast<std::uint32_t>(stops_.size());
    const Index block = longest_blocks[launch];
    if (block != none) {
      for (const replay::Barrier* barrier : barriers_[block]) stops_.push_back({launch, none, barrier->site});
    }
    const bool is_listed = block != none || recording_.launches.size() <= most_listed_launches;
    const bool is_past_end =
        recording_.launches[launch].first_step >= end_ && (recording_.was_cut || end_ < replay_.end());
    if (is_listed && !is_past_end) stops_.push_back({launch});
    const auto last = static_cast<std::uint32_t>(stops_.size() - 1);
    launch_stops_.push_back({std::min(first, last), last});
  }
  add_transfers_before(none);
}

std::uint32_t TraceView::stop_of(Index step) const {
  const replay::Step& taken = recording_.steps.at(step);
  if (taken.is_host()) return transfer_stops_.at(taken.site);
  const Index block = recording_.warps.at(taken.warp).block;
  const auto [first, last] = launch_stops_.at(recording_.blocks.at(block).launch);
  if (!shown_blocks_[block]) return last;
  const auto passed =
      std::ranges::upper_bound(barriers_[block], step, {}, &replay::Barrier::step) - barriers_[block].begin();
  return std::min(first + static_cast<std::uint32_t>(passed), last);
}

std::span<const std::uint32_t> TraceView::cells_in(replay::Place first, std::uint32_t bytes) const {
  const Index array = array_of(first.memory);
  if (array == none || bytes == 0) return {};
  const std::vector<std::uint32_t>& cells = arrays_[array].cells;
  const std::uint32_t width = wording_.cell_bytes(first.memory);
  return {std::ranges::lower_bound(cells, first.offset / width),
          std::ranges::upper_bound(cells, (first.offset + bytes - 1) / width)};
}

}  // namespace spanlab::traced
