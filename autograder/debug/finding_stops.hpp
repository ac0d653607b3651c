/// @file
/// When and where the debugger stops for each finding.
#pragma once

#include <optional>
#include <vector>

#include "debug/window.hpp"

namespace spanlab::debug {

/// One thread just before a step of its own, with so many frames on its call stack.
struct Position {
  Index step = 0;
  unsigned lane = 0;
  std::uint32_t depth = 0;
};

/// Orders the stops of a window. Within a step, the starts of lines come by their depth, and then the findings.
struct Moment {
  static constexpr std::uint32_t first_finding = 1U << 16;

  Index step = 0;
  std::uint32_t rank = 0;

  friend auto operator<=>(const Moment&, const Moment&) = default;
};

struct FindingStop {
  const result::Finding* finding = nullptr;
  std::optional<BlockKey> block;  ///< nothing if no launch was running
  /// These two are valid if the window holds the block, or if there is none.
  Moment moment;
  std::optional<Position> position;  ///< nothing for a fault of the host code
  bool is_at_end = false;            ///< it comes after all else
};

/// Returns a stop for each error and warning of the run, in the order of their moments.
std::vector<FindingStop> finding_stops(Target& target, Window& window);

}  // namespace spanlab::debug
