#include "run/traced/trace_values.hpp"

#include <algorithm>

namespace spanlab::traced {

using replay::Act;
using replay::Index;
using replay::Place;
using replay::Value;

TraceValues::TraceValues(const replay::Replay& replay, const replay::Provenance& provenance, const Wording& wording,
                         const TraceView& view)
    : replay_(replay), wording_(wording), view_(view) {
  for (Index step = 0; step < view.end(); ++step) add_values_of(step);
  const std::size_t made = values_.size();
  for (const ShownArray& array : view.arrays()) {
    const replay::Memory& memory = replay.recording().memories[array.memory];
    if (!memory.initial.empty()) add_writes({}, {array.memory, 0}, memory.bytes);
  }
  for (std::size_t number = 0; number < made; ++number) {
    const Value value = values_[number];
    std::vector<std::uint32_t> sources;
    if (value.kind == Value::Kind::joined) {
      add_sources(provenance.trail_of_source(value.act, replay::left_row), sources);
      add_sources(provenance.trail_of_source(value.act, replay::right_row), sources);
    } else if (view.shows_step(value.act.step) || replay.recording().steps[value.act.step].is_host()) {
      add_sources(provenance.trail_of(value), sources);
    }
    sources_[number] = std::move(sources);
  }
}

void TraceValues::add(const Value& value) {
  const std::uint32_t cell =
      value.kind == Value::Kind::joined ? 0 : value.place.offset / wording_.cell_bytes(value.place.memory);
  if (!numbers_.try_emplace({value.act, value.place.memory, cell}, values_.size()).second) return;
  values_.push_back(value);
  sources_.emplace_back();
}

void TraceValues::add_writes(Act act, Place first, std::uint32_t bytes) {
  const std::uint32_t width = wording_.cell_bytes(first.memory);
  for (const std::uint32_t cell : view_.cells_in(first, bytes)) {
    const std::uint32_t begin = std::max(first.offset, cell * width);
    const std::uint32_t end = std::min(first.offset + bytes, (cell + 1) * width);
    add({act,
         {first.memory, begin},
         end - begin,
         act.step == replay::none ? Value::Kind::unwritten : Value::Kind::written});
  }
}

void TraceValues::add_values_of(Index index) {
  const replay::Recording& recording = replay_.recording();
  const replay::Step& step = recording.steps[index];
  if (step.is_host()) {
    add_writes({index, 0}, recording.transfers.at(step.site).to, recording.transfers[step.site].bytes);
    return;
  }
  const replay::Site& site = replay_.site_of(index);
  if (site.opcode == replay::Opcode::application && site.source_count > replay::result_row && view_.shows_step(index)) {
    const std::uint32_t bytes = recording.code.sources(site).front().bytes;
    for (const unsigned lane : emulator::EachLane{step.lanes}) add({{index, lane}, {}, bytes, Value::Kind::joined});
  }
  if (site.opcode != replay::Opcode::store && site.opcode != replay::Opcode::atomic) return;
  for (const replay::Access& access : replay_.accesses_of(index)) {
    for (const unsigned lane : emulator::EachLane{access.lanes}) {
      const auto offset = static_cast<std::uint32_t>(recording.rows.get(access.first_row, access.lanes, lane));
      add_writes({index, lane}, {access.memory, offset}, site.value_count * site.value_bytes);
    }
  }
}

void TraceValues::add_sources(const replay::Trail& trail, std::vector<std::uint32_t>& sources) {
  constexpr std::size_t most_sources = 256;
  const auto note = [&](Act act, Index memory, std::uint32_t cell) {
    const auto known = numbers_.find({act, memory, cell});
    if (known != numbers_.end() && sources.size() < most_sources) sources.push_back(known->second);
  };
  for (const Value& source : trail.values) {
    if (source.kind == Value::Kind::joined) {
      note(source.act, replay::none, 0);
      continue;
    }
    if (source.kind == Value::Kind::unwritten) add_writes({}, source.place, source.bytes);
    for (const std::uint32_t cell : view_.cells_in(source.place, source.bytes))
      note(source.act, source.place.memory, cell);
  }
}

Index TraceValues::made_by(Act act) const {
  const auto found = numbers_.lower_bound({act, 0, 0});
  return act.step != replay::none && found != numbers_.end() && std::get<0>(found->first) == act ? found->second
                                                                                                 : replay::none;
}

}  // namespace spanlab::traced
