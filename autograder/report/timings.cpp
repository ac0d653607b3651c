#include "report/timings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "report/cases.hpp"
#include "report/columns.hpp"
#include "report/terminal.hpp"
#include "support/encoding.hpp"

namespace spanlab::report {
namespace {

using result::Timing;
using Cells = std::vector<std::string>;

struct TimeColumn {
  std::string heading;
  std::function<std::string(const Timing&)> cell;
};

void add_peer_columns(std::vector<TimeColumn>& columns, const std::string& name) {
  const auto time_of = [name](const Timing& row) { return peer_time(result::RecordedTime{.peers = row.peers}, name); };
  columns.push_back({name, [=](const Timing& row) { return time_text(time_of(row)); }});
  columns.push_back({"speed-up", [=](const Timing& row) {
                       const auto us = time_of(row);
                       return us && row.measured_us ? fmt::format("{:.2f}x", *us / *row.measured_us) : nothing;
                     }});
}

std::vector<TimeColumn> columns_for(std::span<const Timing> rows) {
  std::vector<TimeColumn> columns = {
      {"input", [](const Timing& row) { return CaseName::parse(row.case_name).series(); }},
      {"n", [](const Timing& row) { return size_text(row.n); }}};
  columns.push_back({"measured us", [](const Timing& row) { return time_text(row.measured_us); }});
  columns.push_back({"spread", spread_text});
  if (std::ranges::any_of(rows, [](const Timing& row) { return row.floor_us.has_value(); })) {
    columns.push_back({"floor", [](const Timing& row) { return time_text(row.floor_us); }});
    columns.push_back({"of floor", [](const Timing& row) {
                         if (!row.floor_us || !row.measured_us) return std::string(nothing);
                         return fmt::format("{:.1f}%", 100 * *row.floor_us / *row.measured_us);
                       }});
  }
  Cells peers;
  for (const Timing& row : rows) {
    for (const result::PeerTime& peer : row.peers) find_or_add(peers, peer.name);
  }
  for (const std::string& name : peers) add_peer_columns(columns, name);
  return columns;
}

std::string footnote_marks(const Timing& row, Cells& footnotes) {
  std::string marks;
  if (row.measured_us && !row.held) marks += fmt::format("[{}]", find_or_add(footnotes, unheld_note) + 1);
  if (!row.note.empty()) marks += fmt::format("[{}]", find_or_add(footnotes, row.note) + 1);
  return marks;
}

/// Returns the measures that matter for any task, and those that this task's contract names.
std::vector<observers::Measure> measures_to_show(const result::TaskResult& task) {
  const bool has_work = std::ranges::any_of(task.costs, [](const result::Cost& it) { return it.counts.work > 0; });
  std::string names = has_work ? "traffic launches work span" : "traffic launches instructions queued_span";
  for (const std::string& bound : task.promised) names += " " + bound;
  std::vector<observers::Measure> shown;
  std::ranges::copy_if(observers::measures(), std::back_inserter(shown),
                       [&](const observers::Measure& measure) { return has_word(names, measure.name); });
  return shown;
}

}  // namespace

std::string render_costs(std::span<const result::Cost> costs, std::span<const observers::Measure> columns,
                         const Style& style) {
  if (costs.empty()) return {};
  std::vector<Cells> rows = {{"input", "n"}};
  for (const observers::Measure& measure : columns) rows[0].emplace_back(measure.name);
  for (const result::Cost& cost : costs) {
    Cells& row = rows.emplace_back(Cells{CaseName::parse(cost.case_name).series(), size_text(cost.n)});
    for (const observers::Measure& measure : columns) row.push_back(grouped(cost.counts.*measure.field));
  }
  const std::string alignment = "l" + std::string(columns.size() + 1, 'r');
  if (columns.size() < 2 || table(rows, alignment, indent).find('\n') <= screen_width) {
    for (std::string& heading : rows[0]) heading = style.paint(Tone::faint, heading);
    return table(rows, alignment, indent);
  }
  const std::size_t half = (columns.size() + 1) / 2;
  return render_costs(costs, columns.first(half), style) + render_costs(costs, columns.subspan(half), style);
}

std::string render_timings(std::span<const Timing> timings, const Style& style) {
  if (std::ranges::none_of(timings, [](const Timing& row) { return row.measured_us.has_value(); })) return {};
  const std::vector<TimeColumn> columns = columns_for(timings);
  std::vector<Cells> rows(1);
  for (const TimeColumn& column : columns) rows[0].push_back(style.paint(Tone::faint, column.heading));
  rows[0].emplace_back();
  Cells footnotes;
  for (const Timing& timing : timings) {
    Cells& row = rows.emplace_back();
    for (const TimeColumn& column : columns) row.push_back(column.cell(timing));
    row.push_back(footnote_marks(timing, footnotes));
  }
  std::string text = table(rows, "l" + std::string(columns.size() - 1, 'r') + "l", indent);
  for (std::size_t i = 0; i < footnotes.size(); ++i) {
    text += wrapped(fmt::format("[{}] {}", i + 1, printable(footnotes[i])), indent);
  }
  return text;
}

std::string render_bench(const result::Result& result, const result::TaskResult& task, const Style& style) {
  const auto section = [&](const std::string& heading, const std::string& body) {
    return body.empty() ? "" : fmt::format("{}: {}\n{}\n", style.paint(Tone::strong, task.id), heading, body);
  };
  std::string text;
  for (const result::Finding& finding : task.findings) text += render_finding(task, finding, style) + "\n";
  if (task.status == result::Status::not_attempted) return text + task.id + ": not attempted\n\n";

  std::string promised;
  for (const std::string& bound : task.promised) promised += wrapped(bound, indent);
  return text + section("promised", promised) +
         section("counted, on the emulator", render_costs(task.costs, measures_to_show(task), style)) +
         section("measured, on the " + result.gpu.value_or("GPU"), render_timings(task.timings, style)) +
         render_columns(result, task, Detail::every_size, style);
}

}  // namespace spanlab::report
