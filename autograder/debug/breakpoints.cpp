#include "debug/breakpoints.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace spanlab::debug {
namespace {

std::string condition_problem(const Breakpoint& breakpoint, const ExpressionError& error) {
  return fmt::format("In the condition `{}`: {}", breakpoint.condition, error.what());
}

/// A thread for which the condition has no value, such as one that reads `tile[-1]` in it, does not stop.
void add_if_it_stops(const Breakpoint& breakpoint, const FrameReader& reader, Hit& hit) {
  try {
    if (breakpoint.test && !is_true(*breakpoint.test, reader.environment())) return;
  } catch (const NoValue&) {
    return;
  } catch (const ExpressionError& error) {
    hit.problem = condition_problem(breakpoint, error);
  }
  hit.ids.push_back(breakpoint.id);
}

}  // namespace

const std::vector<Breakpoint>& Breakpoints::replace(const std::filesystem::path& file,
                                                    std::vector<Breakpoint> breakpoints) {
  for (Breakpoint& breakpoint : breakpoints) breakpoint.id = ++last_id_;
  by_file_[file] = std::move(breakpoints);
  place_all();
  return by_file_[file];
}

void Breakpoints::place_in(const Symbols& symbols) {
  symbols_ = &symbols;
  place_all();
}

void Breakpoints::place_all() {
  by_line_.clear();
  for (auto& [file, breakpoints] : by_file_) {
    for (Breakpoint& breakpoint : breakpoints) {
      try {
        if (!trimmed(breakpoint.condition).empty()) breakpoint.test = parse_expression(breakpoint.condition);
      } catch (const ExpressionError& error) {
        breakpoint.problem = condition_problem(breakpoint, error);
        continue;
      }
      if (symbols_ == nullptr) continue;
      breakpoint.place = symbols_->line_with_code(file, breakpoint.line);
      if (breakpoint.place) {
        by_line_[*breakpoint.place].push_back(&breakpoint);
      } else {
        breakpoint.problem = "This line has no device code in what is being debugged. Host code runs without stops.";
      }
    }
  }
}

std::optional<Hit> Breakpoints::hit(Timeline& timeline, const LineStart& start, unsigned favourite) const {
  const auto here = by_line_.find(timeline.line_of(start));
  if (here == by_line_.end()) return std::nullopt;
  const replay::LaneMask first = emulator::lane_bit(favourite);
  for (const replay::LaneMask lanes : {start.lanes & first, start.lanes & ~first}) {
    for (const unsigned lane : emulator::EachLane{lanes}) {
      Hit hit{lane};
      const FrameReader reader(timeline, start.step, lane, start.depth);
      for (const Breakpoint* breakpoint : here->second) add_if_it_stops(*breakpoint, reader, hit);
      if (!hit.ids.empty()) return hit;
    }
  }
  return std::nullopt;
}

bool Breakpoints::may_hit(const replay::Launch& launch, std::uint64_t block) const {
  const std::vector<NamedValue> known = block_variables(launch, block);
  const Environment environment{.find = [&](const std::string& name) {
    const auto found = std::ranges::find(known, name, &NamedValue::name);
    if (found == known.end()) throw ExpressionError(name);
    return found->value;
  }};
  return std::ranges::any_of(by_line_, [&](const auto& line) {
    return std::ranges::any_of(line.second, [&](const Breakpoint* breakpoint) {
      return !breakpoint->test || may_be_true(*breakpoint->test, environment);
    });
  });
}

}  // namespace spanlab::debug
