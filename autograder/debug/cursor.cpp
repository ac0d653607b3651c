#include "debug/cursor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace spanlab::debug {
namespace {

constexpr Moment before_all{0, 0};
constexpr Moment after_all{none, UINT32_MAX};

Moment moment_of(const Position& position) { return {position.step, position.depth}; }

bool is_beyond(Moment a, Moment b, Direction direction) { return direction == Direction::forward ? a > b : a < b; }

}  // namespace

Cursor::Cursor(Target& target, Window& window, const StopRules& rules)
    : target_(target), window_(window), rules_(rules), findings_(finding_stops(target, window)) {}

Stop Cursor::land(Position position, Stop stop) {
  position_ = position;
  moment_ = moment_of(position);
  return stop;
}

Stop Cursor::land(const FindingStop& stop) {
  position_ = stop.position;
  moment_ = stop.moment;
  return {.reason = Stop::Reason::finding, .finding = stop.finding};
}

Stop Cursor::land_unless_a_finding_is_first(Position position, Stop stop) {
  const FindingStop* finding = next_finding(Direction::forward);
  return finding != nullptr && finding->moment < moment_of(position) ? land(*finding) : land(position, std::move(stop));
}

Cursor::ThreadName Cursor::current_thread() {
  const replay::Block& block = timeline().replay().block_of(position_.value().step);
  return {{block.launch, block.number}, timeline().replay().thread_of({position_->step, position_->lane})};
}

std::vector<Position> Cursor::lines_of_thread(const ThreadName& name) {
  const replay::Recording& recording = timeline().recording();
  const auto lane = static_cast<unsigned>(name.thread % emulator::warp_size);
  std::vector<Position> lines;
  for (Index warp = 0; warp < recording.warps.size(); ++warp) {
    const replay::Block& block = recording.blocks[recording.warps[warp].block];
    if (BlockKey{block.launch, block.number} != name.block ||
        recording.warps[warp].number != name.thread / emulator::warp_size || !window_.holds_warp(warp)) {
      continue;
    }
    for (const LineStart& start : timeline().line_starts(warp)) {
      if (emulator::contains(start.lanes, lane)) lines.push_back({start.step, lane, start.depth});
    }
  }
  return lines;
}

/// Returns the lines of that thread, or else of the first thread of its launch that runs any of the user's code.
std::vector<Position> Cursor::lines_in_launch(const ThreadName& favourite) {
  if (std::vector<Position> lines = lines_of_thread(favourite); !lines.empty()) return lines;
  const replay::Recording& recording = timeline().recording();
  for (Index warp = 0; warp < recording.warps.size(); ++warp) {
    const replay::Block& block = recording.blocks[recording.warps[warp].block];
    if (block.launch != favourite.block.launch || !window_.holds_warp(warp) || timeline().line_starts(warp).empty())
      continue;
    const unsigned lane = emulator::first_lane(timeline().line_starts(warp).front().lanes);
    return lines_of_thread({{block.launch, block.number}, (recording.warps[warp].number * emulator::warp_size) + lane});
  }
  return {};
}

void Cursor::move_window_to(BlockKey block) {
  if (window_.holds(block)) return;
  position_.reset();
  moment_ = before_all;
  window_.move_to(block);
  findings_ = finding_stops(target_, window_);
}

Stop Cursor::go_to_start() {
  move_window_to({});
  position_.reset();
  for (std::uint32_t launch = 0; launch < window_.launches().size() && !position_; ++launch) {
    if (const std::vector<Position> lines = lines_in_launch({{launch, 0}}); !lines.empty()) position_ = lines.front();
  }
  // Other warps may have started earlier, and their breakpoints are still to come.
  moment_ = before_all;
  return {Stop::Reason::entry};
}

bool Cursor::stops_at(const FindingStop& stop) const {
  return stop.finding->severity == result::Severity::error ? rules_.at_errors : rules_.at_warnings;
}

/// Returns the nearest one in the window, other than those that come after all else.
const FindingStop* Cursor::next_finding(Direction direction) const {
  const FindingStop* nearest = nullptr;
  for (const FindingStop& stop : findings_) {
    const bool is_here = !stop.is_at_end && (!stop.block || window_.holds(*stop.block));
    if (!is_here || !stops_at(stop) || !is_beyond(stop.moment, moment_, direction)) continue;
    if (nearest == nullptr || is_beyond(nearest->moment, stop.moment, direction)) nearest = &stop;
  }
  return nearest;
}

std::optional<Stop> Cursor::breakpoint_at(Index step, Direction direction, Moment limit) {
  const Index warp = timeline().recording().steps[step].warp;
  const auto has_breakpoint = [&](const CallFrame& frame) { return rules_.breakpoints.has_any_at(frame.line); };
  if (warp == none || !window_.holds_warp(warp) ||
      std::ranges::none_of(timeline().stack_at(step).frames, has_breakpoint))
    return std::nullopt;
  const auto here = std::ranges::equal_range(timeline().line_starts(warp), step, {}, &LineStart::step);
  for (std::ptrdiff_t i = 0; i < std::ssize(here); ++i) {
    const LineStart& start = here[direction == Direction::forward ? i : std::ssize(here) - 1 - i];
    const Moment moment{step, start.depth};
    if (!is_beyond(moment, moment_, direction) || !is_beyond(limit, moment, direction)) continue;
    // Within a warp, the user stays with their thread if it stops too.
    const bool is_same_warp = position_ && timeline().recording().steps[position_->step].warp == warp;
    if (const std::optional<Hit> hit = rules_.breakpoints.hit(timeline(), start, is_same_warp ? position_->lane : 0))
      return land({step, hit->lane, start.depth}, {Stop::Reason::breakpoint, *hit});
  }
  return std::nullopt;
}

/// Finds the next stop in the window.
std::optional<Stop> Cursor::search(Direction direction) {
  const FindingStop* finding = next_finding(direction);
  const bool is_forward = direction == Direction::forward;
  const Moment edge = is_forward ? after_all : before_all;
  const Moment limit = finding != nullptr ? finding->moment : edge;
  const std::int64_t last_step = std::int64_t{timeline().replay().end()} - 1;
  const std::int64_t low = std::min(moment_.step, limit.step);
  const std::int64_t high = std::min<std::int64_t>(std::max(moment_.step, limit.step), last_step);
  for (std::int64_t i = 0; rules_.breakpoints.has_any() && i <= high - low; ++i) {
    if (auto stop = breakpoint_at(static_cast<Index>(is_forward ? low + i : high - i), direction, limit)) return stop;
  }
  return finding != nullptr ? std::optional(land(*finding)) : std::nullopt;
}

bool Cursor::move_window(Direction direction) {
  const auto is_wanted = [&](BlockKey key) {
    const auto is_there = [&](const FindingStop& stop) { return stop.block == key && stops_at(stop); };
    return std::ranges::any_of(findings_, is_there) ||
           (rules_.breakpoints.has_any() && rules_.breakpoints.may_hit(window_.launches()[key.launch], key.block));
  };
  if (!window_.move(direction, is_wanted)) return false;
  findings_ = finding_stops(target_, window_);
  position_.reset();
  moment_ = direction == Direction::forward ? before_all : after_all;
  return true;
}

Stop Cursor::run(Direction direction) {
  // A wrong result is made at the end, but the user looks at the store, and goes back from there.
  const bool is_at_end = moment_.step == timeline().replay().end() && moment_ != before_all;
  if (direction == Direction::back && is_at_end && position_) moment_ = moment_of(*position_);
  do {
    if (std::optional<Stop> stop = search(direction)) return *stop;
    if (!position_ && !window_.is_whole_run() && rules_.is_interrupted()) {
      const std::vector<Position> lines = lines_in_launch({window_.first()});
      if (!lines.empty()) return land(lines.front(), {Stop::Reason::pause});
    }
  } while (move_window(direction));
  if (direction == Direction::back) return go_to_start();
  for (const FindingStop& stop : findings_) {
    if (stop.is_at_end && stops_at(stop) && stop.moment > moment_) return land(stop);
  }
  position_.reset();
  moment_ = {timeline().replay().end(), UINT32_MAX};
  return {Stop::Reason::end};
}

Stop Cursor::step(StepKind kind) {
  const Direction direction = kind == StepKind::back ? Direction::back : Direction::forward;
  if (!position_) return run(direction);
  std::uint32_t deepest = kind == StepKind::into ? UINT32_MAX : position_->depth;
  if (kind == StepKind::out) --deepest;
  std::vector<Position> lines = lines_of_thread(current_thread());
  if (kind == StepKind::back) std::ranges::reverse(lines);
  for (const Position& line : lines) {
    if (!is_beyond(moment_of(line), moment_of(*position_), direction)) continue;
    Stop stop;
    if (line.depth > deepest) {
      const auto hit =
          rules_.breakpoints.hit(timeline(), {line.step, line.depth, emulator::lane_bit(line.lane)}, line.lane);
      if (!hit) continue;
      stop = {Stop::Reason::breakpoint, *hit};
    }
    return kind == StepKind::back ? land(line, stop) : land_unless_a_finding_is_first(line, stop);
  }
  return leave_thread(direction);
}

/// Beyond a thread's last line comes the first line of the next launch, and the other way round.
Stop Cursor::leave_thread(Direction direction) {
  ThreadName name = current_thread();
  const bool is_forward = direction == Direction::forward;
  const auto launches = static_cast<std::uint32_t>(window_.launches().size());
  const int way = is_forward ? 1 : -1;  // before the first launch, the number wraps around
  for (name.block.launch += way; name.block.launch < launches; name.block.launch += way) {
    const std::vector<Position> lines = lines_in_launch(name);
    if (!lines.empty()) return is_forward ? land_unless_a_finding_is_first(lines.front()) : land(lines.back());
  }
  return is_forward ? run(direction) : land(position_.value());
}

Stop Cursor::go_to_thread(std::uint64_t thread, std::optional<std::uint64_t> block) {
  if (!position_) throw InputError("no kernel is running here");
  const ThreadName from = current_thread();
  const ThreadName to{{from.block.launch, block.value_or(from.block.block)}, thread};
  const replay::Launch& launch = window_.launches().at(from.block.launch);
  if (thread >= launch.block.count() || to.block.block >= launch.grid.count()) {
    throw InputError(fmt::format("this launch has the blocks 0 to {}, with the threads 0 to {}",
                                 launch.grid.count() - 1, launch.block.count() - 1));
  }
  const auto line_at = [&](const Position& at) { return timeline().line_of({at.step, at.depth}); };
  const SourceLine line = line_at(*position_);
  const auto is_earlier_visit = [&](const Position& at) { return line_at(at) == line && at.step <= position_->step; };
  auto visits = std::ranges::count_if(lines_of_thread(from), is_earlier_visit);
  const Index step = window_.holds(to.block) ? position_->step : 0;

  move_window_to(to.block);
  const std::vector<Position> lines = lines_of_thread(to);
  if (lines.empty())
    throw InputError(fmt::format("thread {} of block {} ran none of your lines", thread, to.block.block));
  const auto next = std::ranges::lower_bound(lines, step, {}, &Position::step);
  Position chosen = next == lines.end() ? lines.back() : *next;
  for (const Position& at : lines) {
    if (line_at(at) == line && visits-- > 0) chosen = at;
  }
  return land(chosen);
}

}  // namespace spanlab::debug
