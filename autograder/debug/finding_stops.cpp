#include "debug/finding_stops.hpp"

#include <algorithm>

namespace spanlab::debug {
namespace {

/// The grader may add to a finding's message after it is first made.
const replay::Mark* mark_of(const result::Finding& finding, const std::vector<replay::Mark>& marks) {
  const replay::Mark* similar = nullptr;
  for (const replay::Mark& mark : marks) {
    const observers::Finding& made = mark.finding;
    if (made.kind != finding.kind || made.severity != finding.severity) continue;
    const bool has_same_lines = std::ranges::equal(
        made.locations, finding.locations,
        [](const auto& a, const result::Location& b) { return a.host_call != 0 || a.line == b.line; });
    if (has_same_lines && made.message == finding.message) return &mark;
    if (similar == nullptr && (has_same_lines || made.message == finding.message)) similar = &mark;
  }
  return similar;
}

class FindingPlacer {
 public:
  FindingPlacer(Target& target, Window& window)
      : target_(target), window_(window), timeline_(window.timeline()), recording_(timeline_.recording()) {}

  FindingStop stop_for(const result::Finding& finding, std::uint32_t rank) {
    const replay::Mark* mark = mark_of(finding, recording_.marks);
    FindingStop stop{&finding};
    if (mark != nullptr && mark->launch != none) stop.block = {mark->launch, mark->block};
    stop.is_at_end = mark == nullptr || (!stop.block && !window_.is_whole_run());
    stop.moment = {timeline_.replay().end(), rank};
    if (!stop.is_at_end) stop.moment.step = mark->step == none ? 0 : mark->step;

    if (finding.kind == result::Kind::wrong_result) {
      stop.position = store_of_wrong_element();
      if (!stop.position) stop.position = last_step_at({}, stop);
    } else if (!stop.block || window_.holds(*stop.block)) {
      stop.position = faulty_step(finding, mark, stop);
    }
    return stop;
  }

 private:
  SourceLine line_at(const Position& position) { return timeline_.line_of({position.step, position.depth}); }

  std::optional<Position> position_at(Index step, std::uint32_t lane) {
    const replay::Step& done = recording_.steps.at(step);
    if (done.is_host() || !window_.holds_warp(done.warp)) return std::nullopt;
    const CallStack& stack = timeline_.stack_at(step);
    if (stack.frames.empty()) return std::nullopt;
    if (lane >= emulator::warp_size || !emulator::contains(done.active, lane))
      lane = emulator::first_lane(done.lanes != 0 ? done.lanes : done.active);
    return Position{step, lane, stack.depth != 0 ? stack.depth : static_cast<std::uint32_t>(stack.frames.size())};
  }

  /// Returns the latest step up to the stop's moment that is on one of the lines. With none, any of the user's will do.
  std::optional<Position> last_step_at(const std::vector<SourceLine>& lines, const FindingStop& stop) {
    for (Index step = std::min(stop.moment.step + 1, timeline_.replay().end()); step-- > 0;) {
      const std::optional<Position> position = position_at(step, none);
      if (!position) continue;
      const replay::Block& block = timeline_.replay().block_of(step);
      if (stop.block && *stop.block != BlockKey{block.launch, block.number}) continue;
      const SourceLine line = line_at(*position);
      if (lines.empty() ? line.is_users() : std::ranges::count(lines, line) > 0) return position;
    }
    return std::nullopt;
  }

  std::optional<Position> faulty_step(const result::Finding& finding, const replay::Mark* mark,
                                      const FindingStop& stop) {
    std::vector<SourceLine> lines;
    lines.reserve(finding.locations.size());
    for (const result::Location& location : finding.locations) lines.push_back(target_.line_of(location));
    if (mark != nullptr && stop.block) {
      const std::vector<replay::Act> race = timeline_.replay().racing_acts(*mark);
      if (const auto later = race.empty() ? std::nullopt : position_at(race.back().step, race.back().lane))
        return later;
      const std::optional<Position> at_mark = mark->is_at_step ? position_at(mark->step, mark->lane) : std::nullopt;
      if (at_mark && (lines.empty() || std::ranges::count(lines, line_at(*at_mark)) > 0)) return at_mark;
    }
    for (const SourceLine line : lines) {
      if (const auto position = last_step_at({line}, stop)) return position;
    }
    return stop.block ? last_step_at({}, stop) : std::nullopt;
  }

  /// It follows the element back through the host's copies within the device.
  std::optional<Position> store_of_wrong_element() {
    const std::optional<emulator::Address> address = target_.wrong_element(window_.run());
    if (!address || recording_.was_cut || recording_.warps.empty()) return std::nullopt;
    const replay::Replay& replay = timeline_.replay();
    std::optional<replay::Place> place = replay.place_at(0, 0, *address);
    for (Index step = replay.end(); place && place->memory != none;) {
      const std::optional<replay::Act> write = replay.last_write(step, *place);
      if (!write) break;
      step = write->step;
      if (!recording_.steps[step].is_host()) return position_at(step, write->lane);
      const replay::Transfer& copy = recording_.transfers.at(recording_.steps[step].site);
      place = {copy.from.memory, copy.from.offset + (place->offset - copy.to.offset)};
    }
    return std::nullopt;
  }

  Target& target_;
  Window& window_;
  Timeline& timeline_;
  const replay::Recording& recording_;
};

}  // namespace

std::vector<FindingStop> finding_stops(Target& target, Window& window) {
  FindingPlacer placer(target, window);
  std::vector<FindingStop> stops;
  for (const result::Finding& finding : window.run().findings) {
    if (finding.kind == result::Kind::compile || finding.severity == result::Severity::note) continue;
    stops.push_back(placer.stop_for(finding, Moment::first_finding + stops.size()));
  }
  std::ranges::sort(stops, {}, &FindingStop::moment);
  return stops;
}

}  // namespace spanlab::debug
