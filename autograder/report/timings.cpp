#include "report/timings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <vector>

namespace spanlab::report {
namespace {

using result::Timing;
using Cells = std::vector<std::string>;

constexpr std::size_t indent = 2;
constexpr const char* nothing = "-";
constexpr const char* unheld_note =
    "the call waits for the GPU or allocates, so all of this row includes the host's time";

std::string size_text(std::uint64_t n) {
  constexpr std::uint64_t smallest_power = 1024;
  return n >= smallest_power && std::has_single_bit(n) ? fmt::format("2^{}", std::countr_zero(n)) : grouped(n);
}

/// A case's name without its size.
std::string series_text(const std::string& case_name) { return case_name.substr(0, case_name.rfind("/n=")); }

std::string time_text(std::optional<double> us) {
  constexpr double whole_from = 1000;
  if (!us) return nothing;
  return *us < whole_from ? fmt::format("{:.1f}", *us) : grouped(std::llround(*us));
}

/// The index of `text`, which is appended if it is new.
std::size_t place_in(Cells& list, const std::string& text) {
  const auto found = std::ranges::find(list, text);
  if (found != list.end()) return found - list.begin();
  list.push_back(text);
  return list.size() - 1;
}

struct Column {
  std::string heading;
  std::function<std::string(const Timing&)> cell;
};

void add_peer_columns(std::vector<Column>& columns, const std::string& name) {
  const auto time_of = [name](const Timing& row) -> std::optional<double> {
    const auto peer = std::ranges::find(row.peers, name, &result::PeerTime::name);
    return peer == row.peers.end() ? std::nullopt : std::optional{peer->us};
  };
  columns.push_back({name, [=](const Timing& row) { return time_text(time_of(row)); }});
  columns.push_back({"speed-up", [=](const Timing& row) {
                       const auto us = time_of(row);
                       return us && row.measured_us ? fmt::format("{:.2f}x", *us / *row.measured_us) : nothing;
                     }});
}

std::vector<Column> columns_for(std::span<const Timing> rows) {
  std::vector<Column> columns = {{"input", [](const Timing& row) { return series_text(row.case_name); }},
                                 {"n", [](const Timing& row) { return size_text(row.n); }}};
  if (std::ranges::any_of(rows, [](const Timing& row) { return row.predicted_us.has_value(); })) {
    columns.push_back({"predicted us", [](const Timing& row) { return time_text(row.predicted_us); }});
  }
  columns.push_back({"measured us", [](const Timing& row) { return time_text(row.measured_us); }});
  columns.push_back(
      {"spread", [](const Timing& row) { return row.spread ? fmt::format("{:.1f}%", 100 * *row.spread) : nothing; }});
  if (std::ranges::any_of(rows, [](const Timing& row) { return row.floor_us.has_value(); })) {
    columns.push_back({"floor", [](const Timing& row) { return time_text(row.floor_us); }});
    columns.push_back({"of floor", [](const Timing& row) {
                         if (!row.floor_us || !row.measured_us) return std::string(nothing);
                         return fmt::format("{:.1f}%", 100 * *row.floor_us / *row.measured_us);
                       }});
  }
  Cells peers;
  for (const Timing& row : rows) {
    for (const result::PeerTime& peer : row.peers) place_in(peers, peer.name);
  }
  for (const std::string& name : peers) add_peer_columns(columns, name);
  return columns;
}

std::string footnote_marks(const Timing& row, Cells& footnotes) {
  std::string marks;
  if (row.measured_us && !row.held) marks += fmt::format("[{}]", place_in(footnotes, unheld_note) + 1);
  if (!row.note.empty()) marks += fmt::format("[{}]", place_in(footnotes, row.note) + 1);
  return marks;
}

}  // namespace

std::string render_costs(std::span<const result::Cost> costs, std::span<const observers::Measure> columns,
                         const Style& style) {
  if (costs.empty()) return {};
  std::vector<Cells> rows = {{"input", "n"}};
  for (const observers::Measure& measure : columns) rows[0].emplace_back(measure.name);
  for (std::string& heading : rows[0]) heading = style.paint(Tone::faint, heading);
  for (const result::Cost& cost : costs) {
    Cells& row = rows.emplace_back(Cells{series_text(cost.case_name), size_text(cost.n)});
    for (const observers::Measure& measure : columns) row.push_back(grouped(cost.counts.*measure.field));
  }
  return table(rows, "l" + std::string(columns.size() + 1, 'r'), indent);
}

std::string render_timings(std::span<const Timing> timings, const Style& style) {
  if (std::ranges::none_of(timings, [](const Timing& row) { return row.measured_us || row.predicted_us; })) return {};
  const std::vector<Column> columns = columns_for(timings);
  std::vector<Cells> rows(1);
  for (const Column& column : columns) rows[0].push_back(style.paint(Tone::faint, column.heading));
  rows[0].emplace_back();
  Cells footnotes;
  for (const Timing& timing : timings) {
    Cells& row = rows.emplace_back();
    for (const Column& column : columns) row.push_back(column.cell(timing));
    row.push_back(footnote_marks(timing, footnotes));
  }
  std::string text = table(rows, "l" + std::string(columns.size() - 1, 'r') + "l", indent);
  for (std::size_t i = 0; i < footnotes.size(); ++i) {
    text += wrapped(fmt::format("[{}] {}", i + 1, printable(footnotes[i])), indent);
  }
  return text;
}

}  // namespace spanlab::report
