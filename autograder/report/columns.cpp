#include "report/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/cases.hpp"

namespace spanlab::report {
namespace {

using result::Prediction;
using result::TaskResult;
using result::Timing;

/// These are values of Column::rank. Each further clause, and each further peer, ranks one higher than the last.
constexpr int second_clause_rank = 1;
constexpr int floor_rank = 10;
constexpr int peer_rank = 20;
constexpr int measure_rank = 30;
constexpr int spread_rank = 40;

std::string marked(bool is_extrapolated, const std::string& figure) { return is_extrapolated ? "~" + figure : figure; }

std::vector<std::string> bounds_in(TimingRows rows) {
  std::vector<std::string> bounds;
  for (const Timing* row : rows) {
    for (const result::Clause& clause : row->clauses) find_or_add(bounds, clause.bound);
  }
  return bounds;
}

/// Returns what the clause counts. A quotient by a whole formula is called a ratio.
std::string heading_of(std::string_view bound) {
  const std::string counted = parts_of(bound).counted;
  return mentions(counted, "/ (") ? fmt::format("{} ratio", trimmed(before(counted, "/ ("))) : counted;
}

/// Returns one model's microseconds without their unit. Every predicted time in a table or a sentence is put so.
std::string predicted_text(const Timing& row, double Prediction::* us) {
  if (!row.prediction) return time_text(us == &Prediction::machine_us ? row.predicted_us : std::nullopt);
  return marked(row.prediction->extrapolated, time_text(*row.prediction.*us));
}

/// Results that were stored by an earlier release have no range.
std::string range_text(const Timing& row) {
  if (!row.prediction || row.prediction->high_us == 0) return nothing;
  // Two digits, since the ends of a range are no more exact than that.
  const auto end = [](double us) {
    const double unit = std::pow(10, std::floor(std::log10(us)) - 1);
    const double rounded = std::round(us / unit) * unit;
    return unit < 1 ? time_text(rounded) : grouped(static_cast<std::uint64_t>(std::llround(rounded)));
  };
  return fmt::format("{}-{}", end(row.prediction->low_us), end(row.prediction->high_us));
}

bool has_range(TimingRows rows) {
  return std::ranges::any_of(rows, [](const Timing* row) { return range_text(*row) != nothing; });
}

void add_clauses(std::vector<Column>& columns, const TaskResult& task, const std::vector<std::string>& bounds) {
  if (bounds.empty()) columns.push_back({Group::promised, "", [](const Timing&) { return nothing; }});
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const auto promised = [bound = bounds[i]](const Timing& row) -> std::string {
      const auto clause = std::ranges::find(row.clauses, bound, &result::Clause::bound);
      return clause == row.clauses.end() ? nothing : parts_of(bound).relation + compact(clause->promised);
    };
    const auto counted = [&task, bound = bounds[i]](const Timing& row) -> std::string {
      const auto clause = std::ranges::find(row.clauses, bound, &result::Clause::bound);
      if (clause == row.clauses.end()) return nothing;
      return marked(counts_of(task, row).extended_by != nullptr, compact(clause->counted));
    };
    const int rank = i == 0 ? 0 : second_clause_rank + static_cast<int>(i) - 1;
    columns.push_back({Group::promised, heading_of(bounds[i]), promised, rank});
    columns.push_back({Group::counted, heading_of(bounds[i]), counted, rank});
  }
}

/// Adds the counts that the three models start from. They rank last if every row has a clause to show.
void add_measures(std::vector<Column>& columns, const TaskResult& task, TimingRows rows) {
  const bool has_work = std::ranges::any_of(rows, [&](const Timing* row) {
    const result::CaseCounts counted = counts_of(task, *row);
    return counted.counts && counted.counts->work > 0;
  });
  const auto has_clause = [](const Timing* row) { return !row->clauses.empty(); };
  int rank = std::ranges::all_of(rows, has_clause) ? measure_rank : 0;
  for (const std::string_view name :
       {has_work ? "work" : "instructions", has_work ? "span" : "queued_span", "traffic"}) {
    if (std::ranges::find(columns, name, &Column::heading) != columns.end()) continue;
    const observers::Measure& measure = *std::ranges::find(observers::measures(), name, &observers::Measure::name);
    const auto cell = [&task, &measure](const Timing& row) -> std::string {
      const result::CaseCounts counted = counts_of(task, row);
      const std::optional<std::uint64_t> count = counted.of(measure);
      return count ? marked(counted.extended_by != nullptr, compact(static_cast<double>(*count))) : nothing;
    };
    columns.push_back({Group::counted, std::string(name), cell, rank});
    rank = std::max(rank + 1, measure_rank);
  }
}

void add_models(std::vector<Column>& columns, TimingRows rows) {
  const auto add = [&](const char* heading, double Prediction::* us) {
    columns.push_back({Group::predicted, heading, [us](const Timing& row) { return predicted_text(row, us); }});
  };
  add("Brent", &Prediction::brent_us);
  add("queued", &Prediction::queued_us);
  add("machine", &Prediction::machine_us);
  if (has_range(rows)) columns.push_back({Group::predicted, "range", range_text});
  const auto binds = [](const Timing& row) -> std::string {
    if (row.prediction) return row.prediction->binds;
    return row.no_prediction.empty() ? nothing : "no prediction";
  };
  columns.push_back({Group::predicted, "binds", binds, 0, false});
}

void add_clock(std::vector<Column>& columns, TimingRows rows) {
  const bool measured = has_measured(rows);
  const bool recorded = !measured && std::ranges::any_of(rows, [](const Timing* row) { return !!row->reference; });
  const Group group = recorded ? Group::recorded : Group::measured;
  columns.push_back({group, recorded ? "reference" : "yours", [measured](const Timing& row) {
                       const auto clock = clock_of(row, measured);
                       return clock ? time_text(clock->us) : nothing;
                     }});
  if (measured) columns.push_back({group, "spread", spread_text, spread_rank});
  const auto floor = [measured](const Timing& row) {
    const auto clock = clock_of(row, measured);
    return time_text(clock ? clock->floor_us : std::nullopt);
  };
  if (std::ranges::any_of(rows, [&](const Timing* row) { return floor(*row) != nothing; })) {
    columns.push_back({group, "floor", floor, floor_rank});
  }
  int rank = peer_rank;
  for (const std::string& name : peer_names(rows, measured)) {
    const auto cell = [=](const Timing& row) { return time_text(peer_time(clock_of(row, measured), name)); };
    columns.push_back({group, name, cell, rank++});
  }
}

/// Returns text such as "work grows as n, span as log n", for the measures that `shown` names.
std::string growth_text(const Prediction& prediction, std::string_view shown) {
  std::string text;
  for (const observers::Measure& measure : observers::measures()) {
    const auto growth = prediction.growth.find(std::string(measure.name));
    if (growth == prediction.growth.end() || !has_word(shown, measure.name)) continue;
    text += text.empty() ? fmt::format("{} grows as ", measure.name) : fmt::format(", {} as ", measure.name);
    text += growth->second;
  }
  return text;
}

/// Adds one remark for each different text. A remark names its inputs unless it is true of all.
void add_by_text(std::vector<Remark>& remarks, const std::string& label, TimingRows rows,
                 const std::function<std::string(const Timing&)>& text_of) {
  const std::vector<const Timing*> all(rows.begin(), rows.end());
  const auto groups = group_by(all, [&](const Timing* row) { return text_of(*row); });
  std::vector<std::string> all_series;
  for (const Timing* row : rows) find_or_add(all_series, CaseName::parse(row->case_name).series());
  for (const auto& [text, group_rows] : groups) {
    if (text.empty()) continue;
    std::vector<std::string> series;
    for (const Timing* const* row : group_rows) find_or_add(series, CaseName::parse((*row)->case_name).series());
    remarks.push_back(
        {label, series.size() < all_series.size() ? fmt::format("{} (on {})", text, listed(series)) : text});
  }
}

void add_advice(std::vector<Remark>& remarks, TimingRows rows) {
  std::vector<std::string> advice;
  for (const Timing* row : rows) {
    if (!row->prediction || row->prediction->advice.empty()) continue;
    find_or_add(advice, fmt::format("{}: {}", row->prediction->binds, row->prediction->advice));
  }
  for (std::string& text : advice) remarks.push_back({"binds", std::move(text)});
}

Remark clock_remark(const result::Result& result, TimingRows rows) {
  if (has_measured(rows)) return {"measured", fmt::format("this code, on the {}", result.gpu.value_or("GPU at hand"))};
  const auto recorded = std::ranges::find_if(rows, [](const Timing* row) { return row->reference.has_value(); });
  if (recorded == rows.end()) return {"measured", result.gpu ? "nothing" : "nothing: no GPU was used"};
  return {"recorded", fmt::format("the kit's reference, not this code, on the {}", (*recorded)->reference->gpu)};
}

Remark remark_on_dimensions(const std::vector<std::string>& dimensions) {
  const bool is_one = dimensions.size() == 1;
  return {"n", fmt::format("{} {} n, unless the input's name gives {}", listed(dimensions), is_one ? "equals" : "equal",
                           is_one ? "it" : "them")};
}

}  // namespace

std::string_view name_of(Group group) {
  constexpr auto names = std::to_array<std::string_view>({"promised", "counted", "predicted", "measured", "recorded"});
  return names.at(static_cast<std::size_t>(group));
}

bool has_time_or_reason(const Timing& row) {
  return row.predicted_us || row.prediction || row.measured_us || row.reference || !row.no_prediction.empty();
}

const Timing* slowest_row(const TaskResult& task) {
  const Timing* slowest = nullptr;
  const auto rank = [](const Timing& row) { return std::pair(row.measured_us, row.predicted_us); };
  for (const Timing& row : task.timings) {
    if ((row.measured_us || row.predicted_us) && (slowest == nullptr || rank(row) > rank(*slowest))) slowest = &row;
  }
  return slowest;
}

std::string time_sentence(const Timing& row) {
  std::string text;
  if (row.measured_us)
    text += fmt::format("measured {} us{}", time_text(row.measured_us), row.predicted_us ? ", " : "");
  if (row.predicted_us) text += fmt::format("predicted {} us", predicted_text(row, &Prediction::machine_us));
  if (const std::string range = range_text(row); range != nothing) text += fmt::format(" (range {})", range);
  text += fmt::format(" on {} at n = {}", CaseName::parse(row.case_name).series(), size_text(row.n));
  return row.prediction ? fmt::format("{}, bound by {}", text, row.prediction->binds) : text;
}

std::vector<Column> columns_for(const TaskResult& task, TimingRows rows) {
  std::vector<Column> columns;
  add_clauses(columns, task, bounds_in(rows));
  add_measures(columns, task, rows);
  add_models(columns, rows);
  add_clock(columns, rows);
  std::ranges::stable_sort(columns, {}, &Column::group);
  return columns;
}

std::vector<Remark> remarks_on(const result::Result& result, const TaskResult& task, TimingRows rows,
                               std::span<const Column> shown) {
  std::vector<Remark> remarks;
  if (!task.dimensions.empty()) remarks.push_back(remark_on_dimensions(task.dimensions));
  std::string named;
  for (const Column& column : shown) named += column.group == Group::counted ? column.heading + " " : "";
  const std::vector<std::string> bounds = bounds_in(rows);
  for (const std::string& bound : bounds) {
    if (std::ranges::find(shown, heading_of(bound), &Column::heading) == shown.end()) continue;
    remarks.push_back({"promised", bound});
    named += parts_of(bound).counted + " ";
  }
  if (bounds.empty()) {
    for (const std::string& bound : task.promised) remarks.push_back({"promised", bound});
  }
  add_by_text(remarks, "~", rows, [&](const Timing& row) -> std::string {
    if (!row.prediction || !row.prediction->extrapolated) return "";
    const std::string growth = growth_text(*row.prediction, named + "work span traffic");
    const std::string source = row.prediction->from_blocks ? "a few blocks that ran alone" : "smaller sizes";
    return "extrapolated from " + source + (growth.empty() ? "" : ": " + growth);
  });
  if (std::ranges::any_of(rows, [](const Timing* row) { return row->prediction || row->predicted_us; })) {
    remarks.push_back({"predicted", fmt::format("from this code's counts, for {}", predicted_gpu(result))});
  }
  if (has_range(rows)) {
    remarks.push_back({"range",
                       "of the machine model, which is the one to believe. Nine measured times in ten should fall in "
                       "it. Brent and queued are simpler models, which know only work and span"});
  }
  add_by_text(remarks, "no prediction", rows, [](const Timing& row) { return row.no_prediction; });
  remarks.push_back(clock_remark(result, rows));
  add_advice(remarks, rows);
  add_by_text(remarks, "note", rows, [](const Timing& row) { return row.note; });
  add_by_text(remarks, "note", rows, [](const Timing& row) { return row.measured_us && !row.held ? unheld_note : ""; });
  return remarks;
}

std::string predicted_gpu(const result::Result& result) {
  if (result.profile_gpu) return "the " + *result.profile_gpu;
  return result.profile ? "the profile " + *result.profile : "an unnamed GPU";
}

std::optional<result::RecordedTime> clock_of(const Timing& row, bool measured) {
  if (!measured) return row.reference;
  if (!row.measured_us) return std::nullopt;
  return result::RecordedTime{"", *row.measured_us, row.floor_us, row.peers};
}

bool has_measured(TimingRows rows) {
  return std::ranges::any_of(rows, [](const Timing* row) { return row->measured_us.has_value(); });
}

std::vector<std::string> peer_names(TimingRows rows, bool measured) {
  std::vector<std::string> names;
  for (const Timing* row : rows) {
    const result::RecordedTime clock = clock_of(*row, measured).value_or(result::RecordedTime{});
    for (const result::PeerTime& peer : clock.peers) find_or_add(names, peer.name);
  }
  return names;
}

std::optional<double> peer_time(const std::optional<result::RecordedTime>& clock, const std::string& name) {
  if (!clock) return std::nullopt;
  const auto peer = std::ranges::find(clock->peers, name, &result::PeerTime::name);
  return peer == clock->peers.end() ? std::nullopt : std::optional{peer->us};
}

BoundParts parts_of(std::string_view bound) {
  for (const std::string_view relation : {"<=", ">=", "=="}) {
    if (!mentions(bound, relation)) continue;
    return {std::string(trimmed(before(bound, relation))), std::string(relation),
            std::string(trimmed(after(bound, relation)))};
  }
  return {std::string(bound)};
}

}  // namespace spanlab::report
