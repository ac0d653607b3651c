#include "run/traced/suspects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>
#include <utility>

#include "run/traced/weights.hpp"

namespace spanlab::traced {

void Suspects::add(Suspect suspect) {
  if (suspect.line.file.empty() || suspect.line.line == 0) return;
  // Host code and device code spell the folder of one file in different ways.
  suspect.line.file = std::filesystem::path(suspect.line.file).filename();
  const auto known = std::ranges::find_if(all_, [&](const Suspect& it) { return same_place(it.line, suspect.line); });
  if (known == all_.end()) {
    all_.push_back(std::move(suspect));
  } else if (suspect.weight > known->weight) {
    *known = std::move(suspect);
  }
}

void Suspects::add(int weight, replay::Act act, const std::string& deed) {
  observers::Location line = wording_.line(act.step);
  line.role = replay_.recording().steps.at(act.step).is_host() ? deed : wording_.thread(act) + " " + deed;
  add({std::move(line), weight, act});
}

void Suspects::add(int weight, const replay::Value& value) {
  if (value.kind == replay::Value::Kind::joined) add_join(weight, value, "joined");
  if (value.kind != replay::Value::Kind::written) return;
  const replay::Step& step = replay_.recording().steps.at(value.act.step);
  const char* who = "";
  if (step.is_host()) {
    who = replay_.recording().transfers.at(step.site).kind == replay::Transfer::Kind::fill ? "a fill " : "a copy ";
  }
  const std::string written = wording_.value(provenance_.bits_of(value), value.bytes, value.place.memory);
  add(weight, value.act, fmt::format("{}set {} to {}", who, wording_.cell(value.place), written));
}

void Suspects::add_join(int weight, const replay::Value& join, std::string_view verb) {
  const auto operand = [&](unsigned row) {
    return wording_.value(replay_.result(join.act, row), join.bytes, replay::none);
  };
  add(weight, join.act, fmt::format("{} {} and {}", verb, operand(replay::left_row), operand(replay::right_row)));
}

void Suspects::add_index(int weight, replay::Act act, unsigned source) {
  add_lines_behind(weight, act, provenance_.trail_of_source(act, source), "index");
}

void Suspects::add_skip(int weight, const replay::Decision& decision) {
  const char* plural = decision.rounds == 1 ? "" : "s";
  add_decision(weight, decision.act,
               decision.leaves_loop ? fmt::format("left this loop after {} round{}", decision.rounds, plural)
                                    : "skipped code at this test");
}

void Suspects::add_entry(int weight, const replay::Decision& decision) {
  add_decision(weight, decision.act, "passed this test, unlike a lane beside it");
}

void Suspects::add_decision(int weight, replay::Act act, const std::string& deed) {
  add(weight, act, deed);
  const int behind = std::min(weight, weight::join) - weight::behind_decision;
  if (behind >= weight::index - weight::behind_decision)
    add_lines_behind(behind, act, provenance_.trail_of_guard(act), "test");
}

void Suspects::add_lines_behind(int weight, replay::Act act, const replay::Trail& trail, std::string_view what) {
  constexpr std::size_t most_lines = 3;
  const std::uint32_t own_line = wording_.line(act.step).line;
  std::set<std::uint32_t> lines{own_line};
  for (const replay::Act earlier : trail.acts) {
    if (lines.size() > most_lines) return;
    if (!lines.insert(wording_.line(earlier.step).line).second) continue;
    add(weight, earlier, fmt::format("worked out the {} for line {}", what, own_line));
    weight -= weight::each_line_between;
  }
}

std::vector<Suspect> Suspects::shown() const {
  std::vector<Suspect> shown = all_;
  std::ranges::stable_sort(shown, std::greater{}, &Suspect::weight);
  shown.resize(std::min(shown.size(), most_suspects));
  const auto time_of = [](const Suspect& it) { return it.act.step == replay::none ? 0 : it.act.step; };
  if (!shown.empty()) std::ranges::stable_sort(shown.begin() + 1, shown.end(), std::greater{}, time_of);
  return shown;
}

}  // namespace spanlab::traced
