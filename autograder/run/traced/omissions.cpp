#include "run/traced/omissions.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "ptx/debug_info.hpp"
#include "support/text.hpp"

namespace spanlab::traced {
namespace {

using replay::Act;
using replay::Index;
using replay::Opcode;
using replay::Place;

bool is_recorded_whole(const replay::Recording& recording) {
  std::uint64_t launched = 0;
  for (const replay::Launch& launch : recording.launches) launched += launch.grid.count();
  const auto selected = std::ranges::count_if(recording.blocks, &replay::Block::is_selected);
  return !recording.was_cut && std::cmp_equal(selected, launched);
}

/// Returns the first reader of each byte of a memory.
std::vector<Act> readers_of(const replay::Replay& replay, Index memory) {
  const replay::Recording& recording = replay.recording();
  std::vector<Act> readers(recording.memories[memory].bytes);
  const auto note = [&](Act act, std::size_t offset, std::size_t bytes) {
    for (std::size_t at = offset; at < std::min(offset + bytes, readers.size()); ++at) {
      readers[at] = std::min(readers[at], act);
    }
  };
  for (const replay::Access& access : recording.accesses) {
    if (access.memory != memory) continue;
    const replay::Site& site = replay.site_of(access.step);
    for (const unsigned lane : emulator::EachLane{access.lanes}) {
      note({access.step, lane}, recording.rows.get(access.first_row, access.lanes, lane),
           std::size_t{site.value_count} * site.value_bytes);
    }
  }
  for (const replay::Transfer& copy : recording.transfers) {
    if (copy.from.memory == memory) note({copy.step, 0}, copy.from.offset, copy.bytes);
  }
  return readers;
}

}  // namespace

std::optional<std::pair<Place, Act>> written_neighbour(const replay::Replay& replay, Place place,
                                                       std::uint32_t cell_bytes) {
  constexpr std::uint32_t farthest_cells = 1 << 16;
  const std::uint32_t bytes = replay.recording().memories.at(place.memory).bytes;
  for (std::uint32_t distance = cell_bytes; distance < bytes && distance / cell_bytes < farthest_cells;
       distance += cell_bytes) {
    // An offset below zero wraps round to a large one.
    for (const std::uint32_t offset : {place.offset - distance, place.offset + distance}) {
      if (offset >= bytes) continue;
      const std::optional<Act> writer = replay.last_write(replay.end(), {place.memory, offset});
      if (writer && !replay.recording().steps[writer->step].is_host()) return {{{place.memory, offset}, *writer}};
    }
  }
  return std::nullopt;
}

std::optional<UnreadInput> first_unread_input(const replay::Replay& replay) {
  const replay::Recording& recording = replay.recording();
  if (!is_recorded_whole(recording)) return std::nullopt;
  const auto was_read = [](Act reader) { return reader.step != replay::none; };
  for (Index memory = 0; memory < recording.memories.size(); ++memory) {
    if (!recording.memories[memory].is_input) continue;
    const std::vector<Act> readers = readers_of(replay, memory);
    const auto unread = std::ranges::find_if_not(readers, was_read);
    const auto neighbour = unread == readers.begin() ? std::ranges::find_if(readers, was_read) : unread - 1;
    // An input that no kernel touched may have been copied to the host, which the recording does not show.
    if (unread == readers.end() || neighbour == readers.end()) continue;
    return UnreadInput{{memory, static_cast<std::uint32_t>(unread - readers.begin())}, *neighbour};
  }
  return std::nullopt;
}

std::vector<replay::Decision> decisions_against_unused_writes(const replay::Replay& replay) {
  const replay::Recording& recording = replay.recording();
  const std::vector<replay::Site>& sites = recording.code.sites;
  std::vector<Index> first_steps(sites.size(), replay::none);
  for (Index step = replay.end(); step-- > 0;) {
    if (!recording.steps[step].is_host()) first_steps.at(recording.steps[step].site) = step;
  }
  std::vector<replay::Decision> decisions;
  std::set<Index> branches;
  for (Index write = 0; write < sites.size(); ++write) {
    const bool writes = sites[write].opcode == Opcode::store || sites[write].opcode == Opcode::atomic;
    if (!writes || first_steps[write] != replay::none) continue;
    Index branch = write;
    while (branch > 0 && (first_steps[branch] == replay::none || sites[branch].guard == replay::none)) --branch;
    if (sites[branch].frame != sites[write].frame || first_steps[branch] == replay::none) continue;
    if (!branches.insert(branch).second) continue;
    const Act first{first_steps[branch], emulator::first_lane(recording.steps[first_steps[branch]].active)};
    const std::vector<replay::Decision> taken = decisions_before(replay, first);
    if (!taken.empty() && taken.front().skipped.holds(write)) decisions.push_back(taken.front());
  }
  return decisions;
}

std::vector<std::uint32_t> idle_launch_lines(const replay::Recording& recording, std::string_view source) {
  std::set<std::string> kernels;
  for (const replay::Launch& launch : recording.launches) kernels.insert(ptx::short_name(launch.kernel));
  std::vector<std::uint32_t> idle;
  std::uint32_t number = 0;
  for (const std::string_view line : lines_of(source)) {
    ++number;
    const std::string_view code = before(line, "//");
    const auto is_named = [&](const std::string& kernel) { return mentions(before(code, "<<<"), kernel); };
    const auto is_here = [&](const replay::Launch& launch) { return launch.call.line == number; };
    if (mentions(code, "<<<") && std::ranges::none_of(kernels, is_named) &&
        std::ranges::none_of(recording.launches, is_here)) {
      idle.push_back(number);
    }
  }
  return idle;
}

}  // namespace spanlab::traced
