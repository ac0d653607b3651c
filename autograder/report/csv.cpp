#include "report/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/cases.hpp"
#include "report/columns.hpp"
#include "support/csv_line.hpp"

namespace spanlab::report {
namespace {

using result::TaskResult;
using result::Timing;

constexpr const char* csv_format = "1";

/// Each cell is written beside its heading, so the two cannot drift apart.
struct Row {
  std::vector<std::string> headings;
  std::vector<std::string> cells;

  void text(std::string heading, std::string cell) {
    headings.push_back(std::move(heading));
    cells.push_back(std::move(cell));
  }
  void number(std::string heading, std::optional<double> value) {
    text(std::move(heading), value && std::isfinite(*value) ? fmt::format("{}", *value) : "");
  }
};

/// Returns the task's timings, followed by its other cases as timings with no time.
std::vector<Timing> cases_of(const TaskResult& task) {
  std::vector<Timing> cases = task.timings;
  for (const result::Cost& cost : task.costs) {
    if (std::ranges::find(task.timings, cost.case_name, &Timing::case_name) != task.timings.end()) continue;
    cases.push_back({.case_name = cost.case_name, .input = cost.input, .type = cost.op, .n = cost.n});
  }
  if (cases.empty()) cases.emplace_back();
  return cases;
}

void add_prediction(Row& row, const result::Result& result, const Timing& timing) {
  const std::optional<result::Prediction>& it = timing.prediction;
  row.text("predicted_gpu", it || timing.predicted_us ? result.profile_gpu.value_or("") : "");
  row.number("predicted_brent_us", it ? std::optional{it->brent_us} : std::nullopt);
  row.number("predicted_queued_us", it ? std::optional{it->queued_us} : std::nullopt);
  row.number("predicted_us", timing.predicted_us);
  row.text("binds", it ? it->binds : "");
  row.text("no_prediction", timing.no_prediction);
}

void add_clock(Row& row, Group group, const std::optional<result::RecordedTime>& clock,
               const std::vector<std::string>& peers) {
  row.text(fmt::format("{}_gpu", name_of(group)), clock ? clock->gpu : "");
  row.number(fmt::format("{}_us", name_of(group)), clock ? std::optional{clock->us} : std::nullopt);
  row.number(fmt::format("{}_floor_us", name_of(group)), clock ? clock->floor_us : std::nullopt);
  for (const std::string& peer : peers)
    row.number(fmt::format("{}_{}_us", name_of(group), peer), peer_time(clock, peer));
}

void add_counts(Row& row, const result::CaseCounts& counted) {
  const char* source = counted.extended_by ? "extrapolated" : "counted";
  row.text("counts", counted.counts ? source : "");
  std::string growth;
  // Format 1 ends its measures here. The later ones serve only the machine model, and would move the columns after
  // them.
  const std::span<const observers::Measure> all = observers::measures();
  const auto last = std::ranges::find(all, &observers::Counts::longest_memory_trips, &observers::Measure::field);
  for (const observers::Measure& measure : std::span(all.begin(), last + 1)) {
    if (measure.field == &observers::Counts::flops) continue;
    const std::string name(measure.name);
    const std::optional<std::uint64_t> count = counted.of(measure);
    row.text(name, count ? std::to_string(*count) : "");
    if (count.value_or(0) == 0 || !counted.extended_by) continue;
    growth += fmt::format("{}{}: {}", growth.empty() ? "" : "; ", name, counted.extended_by->growth.at(name));
  }
  row.text("growth", growth);
}

/// The columns that only some results have.
struct Extras {
  std::vector<std::string> peers;
  std::vector<std::string> dimensions;
  bool has_flops = false;
};

std::optional<std::uint64_t> flops_in(const TaskResult& task, const Timing& timing) {
  return counts_of(task, timing)
      .of(*std::ranges::find(observers::measures(), &observers::Counts::flops, &observers::Measure::field));
}

Extras extras_of(const result::Result& result) {
  Extras extras;
  std::vector<const Timing*> timings;
  for (const TaskResult& task : result.tasks) {
    for (const Timing& timing : task.timings) timings.push_back(&timing);
    for (const std::string& name : task.dimensions) find_or_add(extras.dimensions, name);
    for (const Timing& timing : cases_of(task)) extras.has_flops |= flops_in(task, timing) > 0U;
  }
  extras.peers = peer_names(timings, true);
  for (const std::string& name : peer_names(timings, false)) find_or_add(extras.peers, name);
  return extras;
}

/// These come last, so that the columns of format 1 keep their places.
void add_flops_and_dimensions(Row& row, const TaskResult& task, const Timing& timing, const Extras& extras) {
  const std::optional<std::uint64_t> flops = flops_in(task, timing);
  if (extras.has_flops) row.text("flops", flops ? std::to_string(*flops) : "");
  for (const std::string& name : extras.dimensions) {
    const bool has_it = !timing.case_name.empty() && std::ranges::count(task.dimensions, name) > 0;
    row.text(name, has_it ? std::to_string(number_in_name(timing.case_name, name).value_or(timing.n)) : "");
  }
}

Row row_of(const result::Result& result, const TaskResult& task, const Timing& timing, const Extras& extras) {
  Row row;
  row.text("task", task.id);
  row.text("status", std::string(name_of(task.status)));
  row.text("case", timing.case_name);
  row.text("input", timing.input);
  row.text("operator", timing.type);
  row.text("n", timing.case_name.empty() ? "" : std::to_string(timing.n));
  add_prediction(row, result, timing);
  std::optional<result::RecordedTime> measured = clock_of(timing, true);
  if (measured) measured->gpu = result.gpu.value_or("");
  add_clock(row, Group::measured, measured, extras.peers);
  row.number("spread", timing.spread);
  add_clock(row, Group::recorded, timing.reference, extras.peers);
  add_counts(row, counts_of(task, timing));
  row.text("note", timing.note);
  row.text("format", csv_format);
  add_flops_and_dimensions(row, task, timing, extras);
  return row;
}

}  // namespace

std::string render_csv(const result::Result& result) {
  const Extras extras = extras_of(result);
  std::string text = csv_line(row_of(result, {}, {}, extras).headings);
  for (const TaskResult& task : result.tasks) {
    for (const Timing& timing : cases_of(task)) text += csv_line(row_of(result, task, timing, extras).cells);
  }
  return text;
}

}  // namespace spanlab::report
