/// @file
/// Chooses what a trace page shows of a recording: which blocks, which cells, and the moments at which it stops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "observers/replay/selection.hpp"
#include "run/traced/wording.hpp"

namespace spanlab::traced {

/// A moment between launches, or at a barrier. The blocks of a launch are shown as if they kept pace with each other.
struct Stop {
  replay::Index launch = replay::none;
  replay::Index transfer = replay::none;  ///< the first of those that it follows. The first stop has neither
  replay::Index barrier = replay::none;   ///< its site; none at the end of a launch
};

struct ShownArray {
  replay::Index memory = 0;
  std::vector<std::uint32_t> cells;  ///< in rising order
  std::uint32_t row_cells = 0;       ///< if the threads of a 2-D block used it as a matrix; else 0
};

class TraceView {
 public:
  /// It shows the blocks in `focus`, and as many others as keep it below about `most_values` writes and joins. It shows
  /// the cells that those blocks used, and those around `cell`. `replay` and `wording` must outlive it.
  TraceView(const replay::Replay& replay, const Wording& wording, std::span<const replay::BlockName> focus,
            std::optional<replay::Place> cell, std::size_t most_values);

  [[nodiscard]] bool shows_block(replay::Index block) const { return shown_blocks_.at(block); }
  /// Returns whether a shown block took this step.
  [[nodiscard]] bool shows_step(replay::Index step) const;
  /// Returns the step before which the page ends. That is early if the blocks in focus did far too much.
  [[nodiscard]] replay::Index end() const { return end_; }

  [[nodiscard]] const std::vector<Stop>& stops() const { return stops_; }
  /// Returns the first stop after a step.
  [[nodiscard]] std::uint32_t stop_of(replay::Index step) const;
  [[nodiscard]] std::uint32_t last_stop_of_launch(replay::Index launch) const { return launch_stops_.at(launch).last; }

  [[nodiscard]] const std::vector<ShownArray>& arrays() const { return arrays_; }
  /// Returns none for a memory that is not shown.
  [[nodiscard]] replay::Index array_of(replay::Index memory) const { return array_by_memory_.at(memory); }
  /// Returns the shown cells that a range of bytes touches.
  [[nodiscard]] std::span<const std::uint32_t> cells_in(replay::Place first, std::uint32_t bytes) const;

 private:
  struct LaunchStops {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  [[nodiscard]] std::size_t values_made_by(replay::Index step) const;
  void choose_blocks(std::span<const replay::BlockName> focus, std::size_t most_values);
  void choose_cells(std::optional<replay::Place> cell);
  void find_matrices();
  void add_stops();
  void add_stop_of_transfer(replay::Index transfer);

  const replay::Replay& replay_;
  const replay::Recording& recording_;
  const Wording& wording_;
  std::vector<bool> shown_blocks_;
  replay::Index end_ = 0;
  std::vector<ShownArray> arrays_;
  std::vector<replay::Index> array_by_memory_;
  std::vector<Stop> stops_;
  std::vector<LaunchStops> launch_stops_;
  std::vector<std::uint32_t> transfer_stops_;
  std::vector<std::vector<const replay::Barrier*>> barriers_;  ///< by block
};

}  // namespace spanlab::traced
