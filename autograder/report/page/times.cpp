/// @file
/// The report's plots of time, and its four columns.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "report/cases.hpp"
#include "report/columns.hpp"
#include "report/page/sections.hpp"

namespace spanlab::report {
namespace {

using result::Prediction;
using result::Timing;
using Look = Series::Look;
using Rows = std::vector<const Timing*>;

/// Returns the series of the clock, the peers, the floor and the models. `x_of` gives each row its x.
std::vector<Series> time_series(TimingRows rows, const std::function<double(const Timing&)>& x_of) {
  std::vector<Series> all;
  const auto add = [&](std::string label, Colour colour, Look look, const auto& time_of) {
    Series series{std::move(label), {}, colour, look};
    for (const Timing* row : rows) {
      if (const std::optional<double> us = time_of(*row)) series.points.push_back({x_of(*row), *us});
    }
    if (!series.points.empty()) all.push_back(std::move(series));
  };
  const auto by_model = [](double Prediction::* us) {
    return [us](const Timing& row) { return row.prediction ? std::optional{*row.prediction.*us} : std::nullopt; };
  };
  const bool measured = has_measured(rows);
  const std::string_view origin = name_of(measured ? Group::measured : Group::recorded);
  add(fmt::format("{}: {}", origin, measured ? "this code" : "reference"), Colour::blue, Look::line,
      [&](const Timing& row) {
        const auto clock = clock_of(row, measured);
        return clock ? std::optional{clock->us} : std::nullopt;
      });
  std::size_t peers = 0;
  for (const std::string& name : peer_names(rows, measured)) {
    constexpr std::array colours{Colour::green, Colour::teal, Colour::brown};
    add(fmt::format("{}: {}", origin, name), colours[peers++ % colours.size()], Look::line,
        [&](const Timing& row) { return peer_time(clock_of(row, measured), name); });
  }
  // A problem with much arithmetic has the floor of memory only at small sizes.
  const bool is_of_memory = std::ranges::none_of(
      rows, [](const Timing* row) { return !row->prediction || row->prediction->floor_operations > 0; });
  add(fmt::format("{}: {}floor", origin, is_of_memory ? "memory " : ""), Colour::black, Look::dotted,
      [&](const Timing& row) {
        const auto clock = clock_of(row, measured);
        return clock ? clock->floor_us : std::nullopt;
      });
  add("predicted: machine", Colour::orange, Look::dashed, [](const Timing& row) { return row.predicted_us; });
  add("predicted: queued", Colour::purple, Look::dashed, by_model(&Prediction::queued_us));
  add("predicted: Brent", Colour::grey, Look::dashed, by_model(&Prediction::brent_us));
  return all;
}

/// Says which GPUs the times are for, so that a figure that is copied out of the page still shows it.
std::string origin_of_times(const result::Result& result, TimingRows rows) {
  std::string text;
  if (std::ranges::any_of(rows, [](const Timing* row) { return row->predicted_us.has_value(); })) {
    text = fmt::format(" Predicted for {}.", predicted_gpu(result));
  }
  if (has_measured(rows)) return fmt::format("{} Measured on the {}.", text, result.gpu.value_or("GPU at hand"));
  const auto recorded = std::ranges::find_if(rows, [](const Timing* row) { return row->reference.has_value(); });
  return recorded == rows.end() ? text : fmt::format("{} Recorded on the {}.", text, (*recorded)->reference->gpu);
}

Html size_plot(const result::Result& result, const Rows& rows, Gallery& gallery) {
  if (rows.size() < 2) return {};
  Plot plot = time_against_n(fmt::format("Time against n, on {}.{}", CaseName::parse(rows.front()->case_name).series(),
                                         origin_of_times(result, rows)));
  plot.series = time_series(rows, [](const Timing& row) { return static_cast<double>(row.n); });
  return gallery.add(std::move(plot));
}

/// Plots the time of each input, at the largest of the sizes that the most inputs have.
Html shape_plot(const result::Result& result, const Rows& rows, Gallery& gallery) {
  std::map<std::uint64_t, Rows> by_size;
  for (const Timing* row : rows) by_size[row->n].push_back(row);
  Rows fullest;
  for (const auto& [n, inputs] : by_size) {
    if (inputs.size() >= fullest.size()) fullest = inputs;
  }
  if (fullest.size() < 2) return {};
  Plot plot = time_against_n(fmt::format("Time against input shape, at n = {}.{}", size_text(fullest.front()->n),
                                         origin_of_times(result, fullest)));
  plot.x = {};
  const bool inputs_differ = std::ranges::all_of(
      fullest, [&](const Timing* row) { return std::ranges::count(fullest, row->input, &Timing::input) == 1; });
  for (const Timing* row : fullest)
    plot.categories.push_back(inputs_differ ? row->input : CaseName::parse(row->case_name).series());
  plot.series = time_series(fullest, [&](const Timing& row) {
    return static_cast<double>(std::ranges::find(fullest, &row) - fullest.begin());
  });
  return gallery.add(std::move(plot));
}

std::string_view class_of(Group group) { return name_of(group == Group::recorded ? Group::measured : group); }

Html head_of(std::span<const Column> columns) {
  Html titles = element("th", {{"rowspan", "2"}, {"class", "r"}}, "n");
  Html headings;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Group group = columns[i].group;
    headings += element("th", {{"class", columns[i].is_number ? "r" : ""}}, spaced(columns[i].heading));
    if (i > 0 && columns[i - 1].group == group) continue;
    const std::string span = std::to_string(std::ranges::count(columns, group, &Column::group));
    titles += element("th", {{"colspan", span}, {"class", fmt::format("group {}", class_of(group))}},
                      fmt::format("{}{}", name_of(group), group >= Group::predicted ? " (µs)" : ""));
  }
  return element("thead", element("tr", titles) + element("tr", headings));
}

/// Replaces <=, >= and == with the mathematical signs.
std::string typeset(const std::string& cell) {
  if (cell.starts_with("<=")) return "≤" + cell.substr(2);
  if (cell.starts_with(">=")) return "≥" + cell.substr(2);
  return cell.starts_with("==") ? cell.substr(1) : cell;
}

Html columns_table(std::span<const Column> columns, const Rows& rows) {
  Html body;
  std::string series;
  for (const Timing* row : rows) {
    if (std::exchange(series, CaseName::parse(row->case_name).series()) != CaseName::parse(row->case_name).series()) {
      const std::string span = std::to_string(columns.size() + 1);
      body += element("tr", {{"class", "input"}}, element("th", {{"colspan", span}}, series));
    }
    Html cells = element("td", {{"class", "r"}}, size_text(row->n));
    for (const Column& column : columns) {
      const std::string classes = fmt::format("{}{}", class_of(column.group), column.is_number ? " r" : " words");
      cells += element("td", {{"class", classes}}, typeset(column.cell(*row)));
    }
    body += element("tr", cells) + "\n";
  }
  return element("div", {{"class", "scroll"}},
                 element("table", {{"class", "columns"}}, head_of(columns) + element("tbody", body)));
}

/// Returns the columns that fit across a printed page: at most four of promises and counts, and all of the times.
std::vector<Column> page_columns(const result::TaskResult& task, const Rows& rows) {
  std::vector<Column> columns = columns_for(task, rows);
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::all_of(rows, [&](const Timing* row) { return column.cell(*row) == nothing; });
  });
  constexpr std::ptrdiff_t most_counts = 4;
  const auto is_count = [](const Column& column) { return column.group < Group::predicted; };
  while (std::ranges::count_if(columns, is_count) > most_counts) {
    const int last = std::ranges::max(columns, {}, [&](const Column& it) { return is_count(it) ? it.rank : 0; }).rank;
    std::erase_if(columns, [&](const Column& column) { return is_count(column) && column.rank == last; });
  }
  return columns;
}

Html remarks_list(const std::vector<Remark>& remarks) {
  Html items;
  std::string_view last_label;
  for (const Remark& remark : remarks) {
    if (std::exchange(last_label, remark.label) != remark.label) items += element("dt", remark.label);
    items += element("dd", prose(remark.text));
  }
  return element("dl", items);
}

/// Returns a table of the machine model's terms at the largest size of each input.
Html terms_table(const std::vector<Rows>& series) {
  std::vector<std::string> names;
  Rows largest;
  for (const Rows& rows : series) {
    const auto falling = std::views::reverse(rows);
    const auto last = std::ranges::find_if(falling, [](const Timing* row) { return !!row->prediction; });
    if (last == falling.end()) continue;
    largest.push_back(*last);
    for (const result::Term& term : (*last)->prediction->terms) find_or_add(names, term.name);
  }
  if (names.empty()) return {};
  std::vector<std::vector<Html>> table{{"input", "n"}};
  for (const std::string& name : names) table[0].push_back(element("span", {{"class", "narrow"}}, name));
  for (const Timing* row : largest) {
    table.push_back({CaseName::parse(row->case_name).series(), size_text(row->n)});
    table.back().resize(table[0].size(), nothing);
    for (const result::Term& term : row->prediction->terms) {
      const Html us = time_text(term.us);
      table.back()[2 + find_or_add(names, term.name)] = term.name == row->prediction->binds ? element("mark", us) : us;
    }
  }
  return element("h4", "The machine model's terms") +
         small_print("Predicted microseconds that each would take alone. They overlap, and the marked one binds.") +
         html_table(table, "l" + std::string(names.size() + 1, 'r'));
}

}  // namespace

Html times_section(const result::Result& result, const result::TaskResult& task, Gallery& gallery) {
  std::vector<Rows> series;
  Rows rows;
  for (auto& [name, group_rows] : by_series(task.timings)) {
    std::erase_if(group_rows, [](const Timing* row) { return !has_time_or_reason(*row); });
    std::ranges::stable_sort(group_rows, {}, &Timing::n);
    rows.insert(rows.end(), group_rows.begin(), group_rows.end());
    if (!group_rows.empty()) series.push_back(std::move(group_rows));
  }
  if (rows.empty()) return {};

  Html first_plots = size_plot(result, series.front(), gallery);
  first_plots += shape_plot(result, rows, gallery);
  Html more_plots;
  for (std::size_t i = 1; i < series.size(); ++i) more_plots += size_plot(result, series[i], gallery);
  Html plots = side_by_side(first_plots);
  if (!more_plots.empty() && has_gnuplot()) {
    plots += element("details", element("summary", "Time against n on the other inputs") + side_by_side(more_plots));
  }
  const std::vector<Column> columns = page_columns(task, rows);
  return element("h3", "Promised, counted, predicted, measured") + plots + columns_table(columns, rows) +
         remarks_list(remarks_on(result, task, rows, columns)) + terms_table(series);
}

}  // namespace spanlab::report
