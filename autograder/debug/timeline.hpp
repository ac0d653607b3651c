/// @file
/// A recording in terms of the source: the call stack at each step, where lines begin, and what registers hold.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "debug/symbols.hpp"
#include "debug/value.hpp"

namespace spanlab::debug {

/// One function on a call stack.
struct CallFrame {
  Index instance = 0;  ///< the PTX function as reached by one chain of calls, which has registers of its own
  const Function* function = nullptr;
  std::uint32_t instruction = 0;
  const Scope* scope = nullptr;  ///< the innermost that belongs to this frame
  SourceLine line;
};

struct CallStack {
  std::vector<CallFrame> frames;  ///< the kernel comes first
  std::uint32_t depth = 0;        ///< the frames up to the last one in the user's code
  bool has_line = false;          ///< false for code that belongs to no statement
};

/// Some lanes of a warp begin a line. One step begins several if it is also the first of an inlined function.
struct LineStart {
  Index step = 0;
  std::uint32_t depth = 0;  ///< the line is that of this many frames' last
  replay::LaneMask lanes = 0;
};

/// It builds its indexes as they are needed.
class Timeline {
 public:
  /// `symbols` must outlive it.
  Timeline(replay::Recording recording, Symbols& symbols);

  [[nodiscard]] const replay::Replay& replay() const { return replay_; }
  [[nodiscard]] const replay::Recording& recording() const { return replay_.recording(); }

  /// The step is not the host's.
  const CallStack& stack_at(Index step);
  /// Returns them in the order of their steps and depths. The warp's block is a selected one.
  std::span<const LineStart> line_starts(Index warp);
  SourceLine line_of(const LineStart& start) { return stack_at(start.step).frames[start.depth - 1].line; }

  /// Returns nothing unless the thread has written the register in this call of the function.
  std::optional<std::uint64_t> read_register(const Viewpoint& view, const CallFrame& frame, std::uint32_t index);
  /// Returns what the thread last gave to a variable that moves between registers. Returns nothing if it has not yet.
  std::optional<std::uint64_t> read_variable(const Viewpoint& view, const CallFrame& frame, const Variable& variable);
  /// Returns whether a frame stands before all the code that gives a value to a variable in registers.
  [[nodiscard]] bool precedes_assignments(const CallFrame& frame, const Variable& variable) const;

 private:
  struct Writer {
    Index site;
    unsigned row;
    std::uint32_t instruction;
  };
  struct Instance {
    Index first_site = none;
    std::size_t module = 0;
    std::multimap<std::uint32_t, Index> sites;     ///< by instruction
    std::multimap<std::uint32_t, Writer> writers;  ///< by register
  };
  enum class Visit : std::uint8_t { arrived, done };

  Index instance_of(const replay::Statement& statement);
  const CallStack& stack_of(Index site);
  CallStack make_stack(Index statement);
  bool loops_on_one_line(Index site);
  std::uint32_t frames_kept(Index from_site, Index to_site);
  std::vector<replay::LaneMask> lanes_beginning_lines(const replay::Step& step, emulator::PerLane<Index>& latest_sites,
                                                      replay::LaneMask going_round);
  Index last_visit(const Viewpoint& view, Index site, Visit visit, Index earliest);
  Index start_of_call(Viewpoint view, const Instance& instance);
  Index last_entry(const Viewpoint& view, const CallFrame& frame, const Storage& storage, Index earliest);

  replay::Replay replay_;
  Symbols& symbols_;
  std::map<std::pair<Index, Index>, Index> instance_numbers_;  ///< by the calling statement and the function
  std::vector<Instance> instances_;
  std::vector<std::optional<CallStack>> stacks_;  ///< by site
  std::unordered_map<Index, std::vector<LineStart>> line_starts_;
  std::unordered_map<Index, std::vector<std::pair<Index, Index>>> visits_;  ///< by warp: sites and steps, sorted
};

}  // namespace spanlab::debug
