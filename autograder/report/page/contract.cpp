/// @file
/// The report's contracts and comparisons: for each, a plot over n and a table.
#include <fmt/core.h>

#include <algorithm>

#include "report/cases.hpp"
#include "report/columns.hpp"
#include "report/comparisons.hpp"
#include "report/page/sections.hpp"

namespace spanlab::report {
namespace {

using result::Promise;
using Table = std::vector<std::vector<Html>>;

/// More lines than this cannot be told apart.
constexpr std::size_t most_inputs_plotted = 5;

/// Returns the clauses at the sizes of a bench, in the same form as the graded ones.
std::vector<Promise> promises_of_timings(const result::TaskResult& task) {
  std::vector<Promise> promises;
  std::vector<std::string> bounds;
  for (const result::Timing& timing : task.timings) {
    for (const result::Clause& clause : timing.clauses) {
      const std::size_t index = find_or_add(bounds, clause.bound);
      if (index == promises.size()) promises.push_back({clause.bound});
      promises[index].rows.push_back({timing.case_name, timing.n, clause.counted, clause.promised});
    }
  }
  return promises;
}

bool spans_sizes(const Promise& promise) {
  return std::ranges::any_of(promise.rows, [&](const Promise::Row& row) { return row.n != promise.rows.front().n; });
}

Html promise_plot(const Promise& promise, std::string_view remark, Gallery& gallery) {
  if (!spans_sizes(promise)) return {};
  const bool is_positive =
      std::ranges::all_of(promise.rows, [](const Promise::Row& row) { return row.counted > 0 && row.promised > 0; });
  Plot plot{fmt::format("{}, over n.{}", promise.bound, remark),
            {"n", Axis::Scale::powers_of_two},
            {parts_of(promise.bound).counted, is_positive ? Axis::Scale::powers_of_ten : Axis::Scale::linear}};
  auto inputs = by_series(promise.rows);
  const auto has_own_size = [&](const Promise::Row& row) {
    return std::ranges::count(promise.rows, row.n, &Promise::Row::n) == 1;
  };
  if (inputs.size() > 1 && std::ranges::all_of(promise.rows, has_own_size)) {
    inputs = group_by(promise.rows, [](const Promise::Row&) { return "each case"; });
  }
  const auto is_broken = [](const auto& input) { return !std::ranges::all_of(input.second, &Promise::Row::kept); };
  std::ranges::stable_partition(inputs, is_broken);
  inputs.resize(std::min(inputs.size(), most_inputs_plotted));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::ranges::stable_sort(inputs[i].second, {}, &Promise::Row::n);
    Series promised{i == 0 ? "promised" : "", {}, Colour::black, Series::Look::dotted};
    Series counted{"counted: " + inputs[i].first, {}, nth_colour(i)};
    for (const Promise::Row* row : inputs[i].second) {
      promised.points.push_back({static_cast<double>(row->n), row->promised});
      counted.points.push_back({static_cast<double>(row->n), row->counted});
    }
    plot.series.insert(plot.series.end(), {promised, counted});
  }
  return gallery.add(std::move(plot));
}

Html promise_table(const Promise& promise, bool is_graded) {
  Table table{{"case", "promised", "counted", ""}};
  for (const Promise::Row& row : promise.rows) {
    table.push_back(
        {row.case_name, readable(row.promised), readable(row.counted), row.kept ? Html() : badge(Tone::bad, "broken")});
  }
  Html verdict = promise.kept() ? badge(Tone::good, "kept") : badge(Tone::bad, "broken");
  if (!is_graded) verdict = {};
  return element("div", {{"class", "whole"}},
                 element("h4", element("code", promise.bound) + Html(points_of_clause(promise)) + " " + verdict) +
                     html_table(table, "lrrl"));
}

Html comparison_plot(const result::Comparison& comparison, const std::vector<const result::Contest*>& contests,
                     const result::Judge& model, Gallery& gallery) {
  if (contests.size() < 2) return {};
  const bool over_inputs = contests[0]->n == contests[1]->n;
  const std::string& input = contests.front()->input;
  std::string where = input.empty() ? "Over n" : "On " + input;
  if (over_inputs) where = "At n = " + size_text(contests.front()->n);
  Plot plot = time_against_n(fmt::format("{}. Filled marks are {}; open ones are predicted, by the {} model.", where,
                                         comparison.clock == "recorded" ? "the references' recorded times" : "measured",
                                         model.name));
  if (over_inputs) {
    plot.x = {};
    for (const result::Contest* contest : contests) plot.categories.push_back(contest->input);
  }
  for (std::size_t v = 0; v < comparison.variants.size(); ++v) {
    const std::string& variant = comparison.variants[v];
    Series clock{variant, {}, nth_colour(v)};
    Series predicted{variant + ", predicted", {}, nth_colour(v), Series::Look::dashed};
    for (std::size_t i = 0; i < contests.size(); ++i) {
      const auto standing = std::ranges::find(contests[i]->standings, variant, &result::Standing::variant);
      if (standing == contests[i]->standings.end()) continue;
      const auto x = static_cast<double>(over_inputs ? i : contests[i]->n);
      if (standing->clock_us) clock.points.push_back({x, *standing->clock_us});
      if (const std::optional<double> us = (*standing).*model.us) predicted.points.push_back({x, *us});
    }
    plot.series.insert(plot.series.end(), {clock, predicted});
  }
  return gallery.add(std::move(plot));
}

Html comparison_plots(const result::Comparison& comparison, Gallery& gallery) {
  const auto inputs = group_by(comparison.contests, [](const result::Contest& contest) { return contest.input; });
  if (inputs.empty()) return {};
  // Brent's bound is plotted beside the machine model: over the inputs if there are several, and otherwise over n.
  const std::vector<const result::Contest*> shapes = across_inputs(comparison);
  const std::vector<const result::Contest*>& contests = shapes.size() > 1 ? shapes : inputs.front().second;
  Html plots;
  if (!comparison.models.empty()) plots = comparison_plot(comparison, contests, result::judges[1], gallery);
  return side_by_side(plots += comparison_plot(comparison, contests, result::judges.back(), gallery));
}

/// Returns a table of each judge's fastest variant in each case, and its lead over the next.
Html winners_table(const result::Comparison& comparison) {
  Table table{{"input", "n"}};
  for (const result::Judge& judge : result::judges) table[0].emplace_back(fmt::format("fastest by {}", judge.name));
  for (const result::Contest& contest : comparison.contests) {
    table.push_back({contest.input, size_text(contest.n)});
    for (const result::Judge& judge : result::judges) {
      const std::vector<const result::Standing*> order = ranked(contest, judge);
      if (order.size() < 2) {
        table.back().emplace_back(nothing);
        continue;
      }
      const std::string lead = fmt::format(" {}x", compact(*(order[1]->*judge.us) / *(order[0]->*judge.us)));
      table.back().push_back(Html(order[0]->variant) + element("span", {{"class", "faint"}}, lead));
    }
  }
  return element("details", element("summary", "The fastest in each case, and its lead") + html_table(table, "lr"));
}

}  // namespace

Html contract_section(const result::TaskResult& task, Gallery& gallery) {
  Html plots;
  Html tables;
  for (const Promise& promise : task.contract) {
    plots += promise_plot(promise, "", gallery);
    tables += promise_table(promise, true);
  }
  Html ungraded;
  for (const Promise& promise : promises_of_timings(task)) {
    ungraded += promise_table(promise, false);
    const auto graded = std::ranges::find(task.contract, promise.bound, &Promise::bound);
    if (graded != task.contract.end() && spans_sizes(*graded)) continue;
    plots += promise_plot(promise, " Larger sizes are extrapolated, and these cases are not graded.", gallery);
  }
  if (!ungraded.empty()) {
    ungraded = element(
        "details",
        element("summary", "At the sizes of bench, which are not graded. Counts at the larger ones are extrapolated") +
            side_by_side(ungraded));
  }
  Html clauses;
  if (task.contract.empty() && task.status != result::Status::not_attempted) {
    for (const std::string& bound : task.promised) clauses += element("li", element("code", bound));
  }
  if (plots.empty() && tables.empty() && clauses.empty()) return {};
  return element("h3", "The contract") + (clauses.empty() ? Html() : element("ul", clauses)) + side_by_side(plots) +
         side_by_side(tables) + ungraded;
}

Html comparison_section(const result::Comparison& comparison, Gallery& gallery) {
  Html section = element("h3", comparison.title);
  section += element("p", fmt::format("Compares {}. {}", listed(comparison.variants), clock_sentence(comparison)));
  const Html note = comparison.note.empty() ? Html() : small_print(comparison.note);
  section += element("div", {{"class", "note"}}, element("p", element("b", comparison.verdict)) + note);
  Table table{{"by", "pairs right", "crossover"}};
  for (const JudgeSummary& summary : summaries_of(comparison)) {
    Html lines;
    for (const std::string& line : summary.lines) lines += element("div", line);
    table.push_back({summary.judge, summary.agreement, lines});
  }
  if (table.size() == 1) return section;
  return section + html_table(table, "lrw") + comparison_plots(comparison, gallery) + winners_table(comparison);
}

}  // namespace spanlab::report
