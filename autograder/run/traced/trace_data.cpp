#include "run/traced/trace_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "ptx/debug_info.hpp"
#include "run/traced/trace_values.hpp"

namespace spanlab::traced {
namespace {

using Json = nlohmann::json;
using replay::Act;
using replay::Index;
using replay::Opcode;
using replay::Value;

constexpr int trace_format = 1;

std::int64_t or_minus_one(Index index) { return index == replay::none ? -1 : std::int64_t{index}; }

/// A list of whole numbers, as pairs of a difference and how often it repeats. The lanes of a warp mostly differ by the
/// same amount, so 32 numbers take four.
class Column {
 public:
  void add(std::int64_t number) {
    const std::int64_t difference = number - std::exchange(last_, number);
    if (pairs_.empty() || pairs_[pairs_.size() - 2] != difference) pairs_.insert(pairs_.end(), {difference, 0});
    ++pairs_.back();
  }
  friend void to_json(Json& json, const Column& column) { json = column.pairs_; }

 private:
  std::vector<std::int64_t> pairs_;
  std::int64_t last_ = 0;
};
using Table = std::map<std::string, Column>;

class TraceWriter {
 public:
  TraceWriter(const replay::Replay& replay, const Wording& wording, const TraceSubject& subject,
              std::size_t most_values)
      : replay_(replay),
        wording_(wording),
        subject_(subject),
        view_(replay, wording, subject.focus,
              subject.wrong_cell ? std::optional(subject.wrong_cell->place) : std::nullopt, most_values) {}

  std::string write() && {
    Json trace{{"format", trace_format},
               {"title", subject_.title},
               {"files", subject_.files},
               {"output", subject_.output},
               {"range_length", wording_.has_ranges() ? subject_.n : 0},
               {"is_debug_build", subject_.is_debug_build},
               {"ends_early", recording_.was_cut || view_.end() < replay_.end()}};
    trace["launches"] = launches();
    trace["stops"] = stops();
    trace["arrays"] = arrays();
    trace["values"] = values();
    trace["requests"] = requests();
    trace["findings"] = findings();
    trace["blocks"] = blocks();
    trace["texts"] = texts_;
    return trace.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

 private:
  std::int64_t text(const std::string& words) {
    const auto [known, is_new] = text_numbers_.try_emplace(words, texts_.size());
    if (is_new) texts_.push_back(words);
    return known->second;
  }

  /// "scan.cuh:14", or "" if there is no line.
  static std::string place(const std::string& file, std::uint32_t line) {
    return file.empty() || line == 0 ? "" : fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
  }

  std::int64_t line_of(Index step) {
    if (std::exchange(step_of_line_, step) == step) return line_;
    const observers::Location line = wording_.line(step);
    return line_ = text(place(line.file, line.line));
  }

  /// Blocks are numbered as they are first named, since a large grid has many that never are.
  std::int64_t block_number(Index block) {
    return block_numbers_.try_emplace(block, block_numbers_.size()).first->second;
  }
  std::int64_t block_of(Index step) { return block_number(recording_.warps[recording_.steps[step].warp].block); }

  Json blocks() {
    for (Index block = 0; block < recording_.blocks.size(); ++block) {
      if (view_.shows_block(block)) block_number(block);
    }
    Json all(block_numbers_.size(), nullptr);
    for (const auto& [index, number] : block_numbers_) {
      const replay::Block& block = recording_.blocks[index];
      const bool matters = std::ranges::count(subject_.focus, replay::BlockName{block.launch, block.number}) > 0;
      all[number] = {{"launch", launch_numbers_.contains(block.launch) ? launch_numbers_[block.launch] : -1},
                     {"number", block.number},
                     {"is_shown", view_.shows_block(index)},
                     {"matters", matters}};
    }
    return all;
  }

  Json launches() {
    Json all = Json::array();
    for (const Stop& stop : view_.stops()) {
      if (stop.launch == replay::none || !launch_numbers_.try_emplace(stop.launch, all.size()).second) continue;
      const replay::Launch& launch = recording_.launches[stop.launch];
      Json pointers = Json::array();
      for (const auto& [name, at] : launch.pointers) {
        pointers.push_back({{"name", name},
                            {"array", or_minus_one(view_.array_of(at.memory))},
                            {"cell", at.offset / wording_.cell_bytes(at.memory)}});
      }
      all.push_back({{"number", stop.launch + 1},
                     {"kernel", ptx::short_name(launch.kernel)},
                     {"grid", {launch.grid.x, launch.grid.y, launch.grid.z}},
                     {"block", {launch.block.x, launch.block.y, launch.block.z}},
                     {"line", place(launch.call.file, launch.call.line)},
                     {"pointers", pointers}});
    }
    return all;
  }

  Json stops() {
    Json all = Json::array();
    for (const auto& [launch, transfer, barrier] : view_.stops()) {
      Json& stop = all.emplace_back(Json{{"kind", "start"}, {"launch", -1}, {"line", ""}});
      if (transfer != replay::none) {
        const replay::Transfer& it = recording_.transfers[transfer];
        stop["kind"] = name_of_kind(it);
        stop["line"] = place(it.call.file, it.call.line);
      } else if (launch != replay::none) {
        stop["kind"] = barrier == replay::none ? "end" : "barrier";
        stop["launch"] = launch_numbers_[launch];
        const replay::Line line = barrier == replay::none ? replay::Line{} : recording_.code.sites.at(barrier).line;
        if (line.file != replay::none) stop["line"] = place(recording_.code.files.at(line.file).path, line.number);
      }
    }
    return all;
  }

  static const char* name_of_kind(const replay::Transfer& transfer) {
    if (transfer.kind == replay::Transfer::Kind::contents) return "host";
    return transfer.kind == replay::Transfer::Kind::fill ? "fill" : "copy";
  }

  Json arrays() {
    Json all = Json::array();
    for (const auto& [index, cells, row_cells] : view_.arrays()) {
      const replay::Memory& memory = recording_.memories[index];
      const std::uint32_t width = wording_.cell_bytes(index);
      const auto output = subject_.expected.find(index);
      Column shown;
      Column expected;
      for (const std::uint32_t cell : cells) {
        shown.add(cell);
        if (output == subject_.expected.end()) continue;
        std::uint64_t bits = 0;
        std::memcpy(&bits, std::span(output->second).subspan(std::size_t{cell} * width).data(), width);
        expected.add(text(wording_.value(bits, width, index)));
      }
      all.push_back({{"name", wording_.array(index)},
                     {"block", memory.owner == replay::none ? -1 : block_number(memory.owner)},
                     {"is_input", memory.is_input},
                     {"cell_bytes", width},
                     {"element_cells", wording_.element_bytes(index) / width},
                     {"length", memory.bytes / width},
                     {"row_cells", row_cells},
                     {"cells", shown},
                     {"expected", expected}});
    }
    return all;
  }

  const char* kind_of(const Value& value, bool has_bits) const {
    if (value.kind == Value::Kind::joined) return "join";
    if (value.kind == Value::Kind::unwritten) return has_bits ? "initial" : "unwritten";
    const replay::Step& step = recording_.steps[value.act.step];
    if (step.is_host()) return name_of_kind(recording_.transfers[step.site]);
    return replay_.site_of(value.act.step).opcode == Opcode::atomic ? "atomic" : "store";
  }

  /// A narrow store changes only a part of a cell, and the page shows all of it.
  [[nodiscard]] std::string text_of(const Value& value) const {
    if (value.kind == Value::Kind::joined) return wording_.value(provenance_.bits_of(value), value.bytes, replay::none);
    const Index memory = value.place.memory;
    const std::uint32_t width = wording_.cell_bytes(memory);
    const auto whole =
        provenance_.bits_of({value.act, {memory, value.place.offset / width * width}, width, value.kind});
    return whole ? wording_.value(whole, width, memory)
                 : wording_.value(provenance_.bits_of(value), value.bytes, memory);
  }

  Json values() {
    Table table;
    for (std::uint32_t number = 0; number < values_.all().size(); ++number) {
      const Value& value = values_.all()[number];
      const Index step = value.act.step;
      const bool has_thread = step != replay::none && !recording_.steps[step].is_host();
      const bool is_join = value.kind == Value::Kind::joined;
      table["kind"].add(text(kind_of(value, step != replay::none || provenance_.bits_of(value))));
      table["text"].add(text(text_of(value)));
      table["array"].add(is_join ? -1 : or_minus_one(view_.array_of(value.place.memory)));
      table["cell"].add(is_join ? 0 : value.place.offset / wording_.cell_bytes(value.place.memory));
      table["step"].add(or_minus_one(step));
      table["stop"].add(step == replay::none ? 0 : view_.stop_of(step));
      table["line"].add(step == replay::none ? text("") : line_of(step));
      table["block"].add(has_thread ? block_of(step) : -1);
      table["thread"].add(has_thread ? replay_.thread_of(value.act) : 0);
      for (const auto& [name, row] : {std::pair{"left", replay::left_row}, std::pair{"right", replay::right_row}}) {
        table[name].add(is_join ? text(wording_.value(replay_.result(value.act, row), value.bytes, replay::none)) : -1);
      }
      // The first two sources have columns of their own, in which they are evenly spaced.
      const std::vector<std::uint32_t>& sources = values_.sources_of(number);
      table["source_count"].add(std::ssize(sources));
      for (std::size_t i = 0; i < sources.size(); ++i) {
        table[i == 0 ? "first_sources" : "other_sources"].add(sources[i]);
      }
    }
    return table;
  }

  Json requests() {
    Table table;
    for (const replay::Access& access : recording_.accesses) {
      if (view_.array_of(access.memory) == replay::none || !view_.shows_step(access.step)) continue;
      const replay::Site& site = replay_.site_of(access.step);
      const char* writing = site.opcode == Opcode::store ? "store" : "atomic";
      table["kind"].add(text(site.opcode == Opcode::load ? "load" : writing));
      table["array"].add(view_.array_of(access.memory));
      table["bytes"].add(std::int64_t{site.value_count} * site.value_bytes);
      table["step"].add(access.step);
      table["stop"].add(view_.stop_of(access.step));
      table["line"].add(line_of(access.step));
      table["block"].add(block_of(access.step));
      table["warp"].add(recording_.warps[recording_.steps[access.step].warp].number);
      table["lanes"].add(access.lanes);
      for (const unsigned lane : emulator::EachLane{access.lanes}) {
        table["offsets"].add(static_cast<std::int64_t>(recording_.rows.get(access.first_row, access.lanes, lane)));
      }
    }
    return table;
  }

  /// Says where on the page an act is.
  Json moment_of(Act act) {
    if (act.step >= view_.end()) return nullptr;
    const bool is_host = recording_.steps[act.step].is_host();
    const std::optional<replay::Place> at = is_host ? std::nullopt : replay_.place_of(act);
    return {{"stop", view_.stop_of(act.step)},
            {"step", act.step},
            {"block", is_host ? -1 : block_of(act.step)},
            {"thread", is_host ? 0 : replay_.thread_of(act)},
            {"value", is_host ? -1 : or_minus_one(values_.made_by(act))},
            {"cell", at ? cell_of(*at) : Json()}};
  }

  [[nodiscard]] Json cell_of(replay::Place at) const {
    if (view_.cells_in(at, 1).empty()) return nullptr;
    return {{"array", view_.array_of(at.memory)}, {"cell", at.offset / wording_.cell_bytes(at.memory)}};
  }

  void add_moments(const result::Finding& finding, Json& shown) {
    if (finding.kind == result::Kind::wrong_result && subject_.wrong_cell) {
      shown["cell"] = cell_of(subject_.wrong_cell->place);
      shown["stop"] = view_.stops().size() - 1;
      for (std::size_t i = 0; i < std::min(subject_.suspects.size(), finding.locations.size()); ++i) {
        shown["places"][i]["moment"] = moment_of(subject_.suspects[i].act);
      }
      return;
    }
    const auto mark =
        std::ranges::find(recording_.marks, finding.message, [](const auto& it) { return it.finding.message; });
    if (mark == recording_.marks.end()) return;
    if (mark->launch != replay::none) shown["stop"] = view_.last_stop_of_launch(mark->launch);
    if (mark->is_at_step && mark->step < view_.end()) shown["stop"] = view_.stop_of(mark->step);
    for (const Act racer : replay_.racing_acts(*mark)) shown["racers"].push_back(moment_of(racer));
  }

  Json findings() {
    Json all = Json::array();
    for (const result::Finding& finding : subject_.findings) {
      Json places = Json::array();
      for (const result::Location& at : finding.locations) {
        places.push_back({{"line", place(at.file, at.line)}, {"role", at.role}, {"moment", nullptr}});
      }
      add_moments(finding, all.emplace_back(Json{{"kind", name_of(finding.kind)},
                                                 {"severity", name_of(finding.severity)},
                                                 {"message", finding.message},
                                                 {"advice", finding.advice},
                                                 {"places", places},
                                                 {"stop", view_.stops().size() - 1},
                                                 {"cell", nullptr},
                                                 {"racers", Json::array()}}));
    }
    return all;
  }

  const replay::Replay& replay_;
  const replay::Recording& recording_ = replay_.recording();
  const Wording& wording_;
  const TraceSubject& subject_;
  replay::Provenance provenance_{replay_};
  TraceView view_;
  TraceValues values_{replay_, provenance_, wording_, view_};

  std::vector<std::string> texts_;
  std::unordered_map<std::string, std::int64_t> text_numbers_;
  std::map<Index, std::int64_t> block_numbers_;
  std::map<Index, std::int64_t> launch_numbers_;
  Index step_of_line_ = replay::none;
  std::int64_t line_ = 0;
};

}  // namespace

std::string trace_data(const replay::Replay& replay, const Wording& wording, const TraceSubject& subject,
                       std::size_t most_values) {
  return TraceWriter(replay, wording, subject, most_values).write();
}

}  // namespace spanlab::traced
