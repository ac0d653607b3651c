/// @file
/// The part of a run that is in memory. A small run fits whole. A large one is recorded again for each range of blocks
/// that the user comes to.
#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <vector>

#include "debug/target.hpp"
#include "debug/timeline.hpp"

namespace spanlab::debug {

/// Blocks are in the order of their launches, and then of their numbers.
struct BlockKey {
  std::uint32_t launch = 0;
  std::uint64_t block = 0;

  friend auto operator<=>(const BlockKey&, const BlockKey&) = default;
};

enum class Direction : std::uint8_t { forward, back };

class Window {
 public:
  using Filter = std::function<bool(BlockKey)>;

  /// Records the run from its start. `target` must outlive it.
  Window(Target& target, std::size_t most_bytes, Teller tell);

  /// Whatever refers to these two is void once the window has moved.
  [[nodiscard]] Timeline& timeline() { return *timeline_; }
  [[nodiscard]] const emulated::RecordedRun& run() const { return run_; }
  [[nodiscard]] const std::vector<replay::Launch>& launches() const { return timeline_->recording().launches; }

  [[nodiscard]] BlockKey first() const { return first_; }
  [[nodiscard]] bool is_whole_run() const { return first_ == BlockKey{} && !timeline_->recording().was_cut; }
  /// Every step of a block in the window is in the recording, unless the block is too long for any recording.
  [[nodiscard]] bool holds(BlockKey key) const { return key >= first_ && key < end_; }
  [[nodiscard]] bool holds_warp(Index warp) const;

  /// Moves to the nearest block beyond the window that is wanted. Returns false if there is none.
  bool move(Direction direction, const Filter& is_wanted);
  void move_to(BlockKey key);

 private:
  [[nodiscard]] std::optional<BlockKey> next_wanted(const Filter& is_wanted) const;
  [[nodiscard]] std::optional<BlockKey> previous_wanted(const Filter& is_wanted) const;
  [[nodiscard]] BlockKey after(BlockKey key) const;
  [[nodiscard]] BlockKey blocks_before(BlockKey key, std::uint64_t count) const;
  void record_from(BlockKey first);
  void find_end();

  Target& target_;
  std::size_t most_bytes_;
  Teller tell_;
  emulated::RecordedRun run_;  ///< without its recording, which the timeline has
  std::optional<Timeline> timeline_;
  BlockKey first_;
  BlockKey end_;
  std::uint64_t most_blocks_ = 0;  ///< that any recording has held
};

}  // namespace spanlab::debug
