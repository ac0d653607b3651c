/// @file
/// Moves through a recorded run, in both directions. Steps follow one thread, and the others run beside it as they did.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "debug/breakpoints.hpp"
#include "debug/finding_stops.hpp"

namespace spanlab::debug {

struct Stop {
  enum class Reason : std::uint8_t { entry, step, breakpoint, finding, pause, end };

  Reason reason = Reason::step;
  Hit hit;  ///< at a breakpoint
  const result::Finding* finding = nullptr;
};

/// What makes the cursor stop.
struct StopRules {
  Breakpoints breakpoints;
  bool at_errors = true;
  bool at_warnings = true;
  std::function<bool()> is_interrupted;  ///< is asked before each new recording
};

enum class StepKind : std::uint8_t { over, into, out, back };

class Cursor {
 public:
  /// It starts before the run. The arguments must outlive it.
  Cursor(Target& target, Window& window, const StopRules& rules);

  /// Returns nothing before the run, at a fault of the host code, and if none of the user's device code ran.
  [[nodiscard]] const std::optional<Position>& position() const { return position_; }

  /// Goes to the first line of the first thread.
  Stop go_to_start();
  Stop run(Direction direction);
  Stop step(StepKind kind);
  /// Goes to another thread of this launch: to the same visit of this line, if that thread has one. Throws InputError.
  Stop go_to_thread(std::uint64_t thread, std::optional<std::uint64_t> block);

 private:
  /// A thread of a launch.
  struct ThreadName {
    BlockKey block;
    std::uint64_t thread = 0;
  };

  Timeline& timeline() { return window_.timeline(); }
  ThreadName current_thread();
  std::vector<Position> lines_of_thread(const ThreadName& name);
  std::vector<Position> lines_in_launch(const ThreadName& favourite);
  [[nodiscard]] bool stops_at(const FindingStop& stop) const;
  [[nodiscard]] const FindingStop* next_finding(Direction direction) const;
  std::optional<Stop> search(Direction direction);
  std::optional<Stop> breakpoint_at(Index step, Direction direction, Moment limit);
  bool move_window(Direction direction);
  void move_window_to(BlockKey block);
  Stop leave_thread(Direction direction);
  Stop land(Position position, Stop stop = {});
  Stop land_unless_a_finding_is_first(Position position, Stop stop = {});
  Stop land(const FindingStop& stop);

  Target& target_;
  Window& window_;
  const StopRules& rules_;
  std::vector<FindingStop> findings_;
  std::optional<Position> position_;
  Moment moment_;  ///< a finding may be shown at an earlier position than the moment at which it was made
};

}  // namespace spanlab::debug
