#include "debug/window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace spanlab::debug {
namespace {

/// A larger grid does not end on the emulator, so the rest of it is not searched.
constexpr std::uint64_t most_searched_blocks = std::uint64_t{1} << 22;

std::uint64_t searched_blocks(const replay::Launch& launch) {
  return std::min(launch.grid.count(), most_searched_blocks);
}

/// Returns the blocks whose threads have all ended within the recording.
std::set<BlockKey> complete_blocks(const replay::Recording& recording) {
  std::vector<std::uint64_t> ended(recording.blocks.size());
  for (const replay::Step& step : recording.steps) {
    if (!step.is_host() && recording.code.sites.at(step.site).opcode == replay::Opcode::exit)
      ended.at(recording.warps.at(step.warp).block) += emulator::lane_count(step.lanes);
  }
  std::set<BlockKey> complete;
  for (std::size_t i = 0; i < ended.size(); ++i) {
    const replay::Block& block = recording.blocks[i];
    if (ended[i] == recording.launches.at(block.launch).block.count()) complete.insert({block.launch, block.number});
  }
  return complete;
}

}  // namespace

Window::Window(Target& target, std::size_t most_bytes, Teller tell)
    : target_(target), most_bytes_(most_bytes), tell_(std::move(tell)) {
  record_from({});
  if (!is_whole_run()) tell_("The run is too long to keep whole, so it is recorded again for each part that you go to");
}

bool Window::holds_warp(Index warp) const {
  const replay::Recording& recording = timeline_->recording();
  const replay::Block& block = recording.blocks.at(recording.warps.at(warp).block);
  return block.is_selected() && holds({block.launch, block.number});
}

void Window::record_from(BlockKey first) {
  if (timeline_) tell_(fmt::format("Recording from block {} of launch {}", first.block, first.launch + 1));
  // A selection has the same blocks of each launch, so one that starts within a launch has only that launch.
  const std::uint32_t last_launch = first.block == 0 ? UINT32_MAX : first.launch;
  run_ = target_.record({.most_bytes = most_bytes_,
                         .first_launch = first.launch,
                         .last_launch = last_launch,
                         .first_block = first.block});
  timeline_.emplace(std::move(run_.recording), target_.symbols());
  if (first.launch > 0 && first.launch >= launches().size()) {
    throw InputError(
        "the program made fewer launches this time. Only one that always does the same can be recorded in parts");
  }
  first_ = first;
  end_ = {last_launch == UINT32_MAX ? last_launch : last_launch + 1, 0};
  if (timeline_->recording().was_cut) find_end();
}

void Window::find_end() {
  const std::set<BlockKey> complete = complete_blocks(timeline_->recording());
  most_blocks_ = std::max<std::uint64_t>(most_blocks_, complete.size());
  BlockKey end = first_;
  while (complete.contains(end)) end = after(end);
  if (end == first_ && end.launch < launches().size()) {
    tell_(
        fmt::format("Block {} of launch {} is too long for {} MiB, so only its start is recorded. `recordingMiB` gives "
                    "it more room",
                    end.block, end.launch + 1, most_bytes_ >> 20));
    end = after(end);
  }
  end_ = std::min(end_, end);
}

BlockKey Window::after(BlockKey key) const {
  const bool is_last = key.block + 1 >= launches().at(key.launch).grid.count();
  return is_last ? BlockKey{key.launch + 1, 0} : BlockKey{key.launch, key.block + 1};
}

/// Returns a block at most `count` before `key`, from which one recording can reach it.
BlockKey Window::blocks_before(BlockKey key, std::uint64_t count) const {
  if (key.block >= count) return {key.launch, key.block - count};
  count -= std::exchange(key.block, 0);
  while (key.launch > 0 && launches()[key.launch - 1].grid.count() <= count)
    count -= launches()[--key.launch].grid.count();
  return key;
}

std::optional<BlockKey> Window::next_wanted(const Filter& is_wanted) const {
  for (BlockKey key = end_; key.launch < launches().size(); key = {key.launch + 1, 0}) {
    for (; key.block < searched_blocks(launches()[key.launch]); ++key.block) {
      if (is_wanted(key)) return key;
    }
  }
  return std::nullopt;
}

std::optional<BlockKey> Window::previous_wanted(const Filter& is_wanted) const {
  for (BlockKey key = first_; key.launch < launches().size(); key.block = searched_blocks(launches()[--key.launch])) {
    while (key.block > 0) {
      --key.block;
      if (is_wanted(key)) return key;
    }
    if (key.launch == 0) break;
  }
  return std::nullopt;
}

bool Window::move(Direction direction, const Filter& is_wanted) {
  const std::optional<BlockKey> key =
      direction == Direction::forward ? next_wanted(is_wanted) : previous_wanted(is_wanted);
  if (!key) return false;
  if (direction == Direction::forward) {
    record_from(*key);
    return true;
  }
  // How many blocks fit is known only afterwards, so it tries fewer each time.
  for (std::uint64_t count = most_blocks_ * 3 / 4; count > 0 && !holds(*key); count /= 4)
    record_from(blocks_before(*key, count));
  move_to(*key);
  end_ = after(*key);
  return true;
}

void Window::move_to(BlockKey key) {
  if (!holds(key)) record_from(key);
}

}  // namespace spanlab::debug
