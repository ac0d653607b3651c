#include "tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "course/table_reader.hpp"
#include "report/text.hpp"
#include "result/recording.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace spanlab::lectures {
namespace {

constexpr std::string_view digits = "0123456789";

/// Rewrites each "2^20" by what `rewrite` makes of the exponent.
template <class Rewrite>
std::string with_powers(const std::string& text, Rewrite rewrite) {
  Words pieces = split(text, "2^");
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const std::size_t length = std::min(pieces[i].find_first_not_of(digits), pieces[i].size());
    pieces[i].replace(0, length, rewrite(std::stoi(pieces[i].substr(0, length))));
  }
  return joined(pieces, "");
}

std::string spelled_out(const std::string& text) {
  return with_powers(text, [](int exponent) { return std::to_string(std::uint64_t{1} << exponent); });
}

std::string raised(const std::string& text) {
  return with_powers(text, [](int exponent) { return fmt::format("2<sup>{}</sup>", exponent); });
}

const course::TableReader& description() {
  static const course::TableReader file(checkout() / "lectures/tests/tables.toml");
  return file;
}

// ---- The two kinds of recording ----

/// Experiment, row, column and value.
const std::vector<Words>& experiment_cells() {
  static const std::vector<Words> cells = [] {
    std::vector<Words> lines;
    for (const char* file : {"h200.tsv", "h100.tsv", "predicted.tsv"}) {
      for (const std::string& line : split(read_file(checkout() / "lectures/recorded" / file), "\n")) {
        if (!line.empty() && !line.starts_with('#')) lines.push_back(split(line, "\t"));
      }
    }
    return lines;
  }();
  return cells;
}

double from_experiment(const std::string& place) {
  for (const Words& cell : experiment_cells()) {
    if (place == spelled_out(joined({cell.begin(), cell.end() - 1}, "|"))) return std::stod(cell.back());
  }
  throw std::runtime_error("no experiment recorded " + place);
}

std::optional<double> field_of(const result::Timing& timing, const std::string& field) {
  if (field.empty()) return timing.measured_us;
  if (field == "floor") return timing.floor_us;
  const auto peer = std::ranges::find(timing.peers, field, &result::PeerTime::name);
  return peer == timing.peers.end() ? std::nullopt : std::optional(peer->us);
}

std::optional<double> from_bench(const std::string& gpu, const std::string& task_and_field, const std::string& name) {
  static std::map<std::string, result::Result> recordings;
  const Words who = split(task_and_field, "@");
  const std::string assignment = split(who.front(), "/").front();
  const auto [entry, is_new] = recordings.try_emplace(gpu + assignment);
  if (is_new) entry->second = result::load_recording(checkout() / "assignments" / assignment, gpu).value();
  for (const result::TaskResult& task : entry->second.tasks) {
    const auto timing = std::ranges::find(task.timings, name, &result::Timing::case_name);
    if (task.id == who.front() && timing != task.timings.end()) return field_of(*timing, who.size() > 1 ? who[1] : "");
  }
  return std::nullopt;
}

// ---- Formulas ----

std::optional<double> operand(const std::string& text) {
  if (contains(text, "|")) return from_experiment(text);
  Words words = words_of(text);
  if (words.size() == 1) return std::stod(text);
  if (words.size() == 2) words.insert(words.begin(), "h100");
  return from_bench(words.at(0), words.at(1), words.at(2));
}

std::optional<double> product(const std::string& formula) {
  double value = 1;
  for (const std::string& factor : split(spelled_out(formula), " * ")) {
    const Words quotient = split(factor, " / ");
    for (std::size_t i = 0; i < quotient.size(); ++i) {
      const std::optional<double> next = operand(quotient[i]);
      if (!next) return std::nullopt;
      value = i == 0 ? value * *next : value / *next;
    }
  }
  return value;
}

std::optional<double> evaluate(const std::string& formula) {
  const Words sides = split(formula, ", at most ");
  const std::optional<double> value = product(sides.front());
  return value && sides.size() > 1 ? std::min(*value, product(sides[1]).value()) : value;
}

// ---- Tables ----

/// "label: rest", or one text that is both.
std::pair<std::string, std::string> labelled(const std::string& text) {
  const Words parts = split(text, ": ");
  return {parts.front(), parts.back()};
}

/// The rows (1) or columns (2) of an experiment, in the order of their recording.
Words recorded_names(const std::string& experiment, std::size_t which) {
  Words names;
  for (const Words& cell : experiment_cells()) {
    if (cell.at(0) == experiment && std::ranges::count(names, cell.at(which)) == 0) names.push_back(cell[which]);
  }
  return names;
}

Table read_table(const course::TableReader& entry) {
  entry.allow_only({"name", "caption", "corner", "rows", "columns", "plot", "has_gaps"});
  Table table{.name = entry.text("name"),
              .caption = entry.text("caption"),
              .headings = {entry.text("corner", "")},
              .plot_unit = entry.text("plot", "")};
  Words columns = entry.texts("columns");
  for (const std::string& name : columns.empty() ? recorded_names(table.name, 2) : Words{}) {
    columns.push_back(fmt::format("{1}: {0}|{{}}|{1}", table.name, name));
  }
  for (const std::string& column : columns) table.headings.push_back(labelled(column).first);
  for (const std::string& row : entry.has("rows") ? entry.texts("rows") : recorded_names(table.name, 1)) {
    const auto [label, key] = labelled(row);
    const bool is_number = label.find_first_not_of(digits) == std::string::npos;
    table.rows.push_back({is_number ? grouped(std::stoull(label)) : label, key});
    for (const std::string& column : columns) {
      const std::string formula = replaced(labelled(column).second, "{}", key);
      table.rows.back().cells.push_back(evaluate(formula));
      if (!table.rows.back().cells.back() && !entry.flag("has_gaps", false))
        entry.fail("rows", "not recorded: " + formula);
    }
  }
  if (table.rows.empty()) entry.fail("name", "no experiment has this name");
  return table;
}

/// About three digits. The references' times are recorded to a tenth of a microsecond, and none is below 3.
std::string shown(double value) {
  if (value >= 99.95) return grouped(static_cast<std::uint64_t>(std::llround(value)));
  return value >= 3 ? fmt::format("{:.1f}", value) : fmt::format("{:#.3g}", value);
}

/// Figures within a factor of ten of each other read better on a linear axis, and categories then as bars.
void fit_scale(report::Plot& plot) {
  std::vector<double> heights;
  for (const report::Series& series : plot.series) {
    for (const report::Series::Point& point : series.points) heights.push_back(point.y);
  }
  if (std::ranges::max(heights) > 10 * std::ranges::min(heights)) return;
  plot.y.scale = report::Axis::Scale::linear;
  if (plot.categories.empty()) return;
  for (report::Series& series : plot.series) series.look = report::Series::Look::bars;
}

}  // namespace

const std::vector<Table>& measured_tables() {
  static const std::vector<Table> tables = [] {
    std::vector<Table> all;
    for (const course::TableReader& entry : description().tables("table")) all.push_back(read_table(entry));
    return all;
  }();
  return tables;
}

report::Plot plot_of(const Table& table) {
  using Scale = report::Axis::Scale;
  const bool sizes = spelled_out(table.rows.front().key).find_first_not_of(digits) == std::string::npos;
  report::Plot plot{.title = table.caption,
                    .x = {table.headings.front(), sizes ? Scale::powers_of_two : Scale::linear},
                    .y = {table.plot_unit, Scale::powers_of_ten}};
  for (std::size_t column = 1; column < table.headings.size(); ++column) {
    plot.series.push_back({.label = table.headings[column], .colour = report::nth_colour(column - 1)});
  }
  for (const Table::Row& row : table.rows) {
    const double x = sizes ? std::stod(spelled_out(row.key)) : static_cast<double>(plot.categories.size());
    if (!sizes) plot.categories.push_back(replaced(row.label, "`", ""));
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (row.cells[column]) plot.series[column].points.push_back({x, *row.cells[column]});
    }
  }
  fit_scale(plot);
  return plot;
}

std::string to_markdown(const Table& table) {
  std::string text = fmt::format("| {} |\n| --- |", joined(table.headings, " | "));
  for (std::size_t column = 1; column < table.headings.size(); ++column) text += " ---: |";
  for (const Table::Row& row : table.rows) {
    text += fmt::format("\n| {} |", row.label);
    for (const std::optional<double>& cell : row.cells) text += fmt::format(" {} |", cell ? shown(*cell) : "not run");
  }
  return raised(fmt::format("{}\n\n*{}*\n", text, table.caption));
}

bool holds(const std::string& claim) {
  const Words sides = split(claim, " < ");
  return evaluate(sides.at(0)).value() < evaluate(sides.at(1)).value();
}

Words predicted_cases() {
  Words cases;
  for (const course::TableReader& entry : description().tables("table")) {
    if (!contains(joined(entry.texts("columns"), ""), "models|{}|")) continue;
    for (const std::string& row : entry.texts("rows")) cases.push_back(spelled_out(labelled(row).second));
  }
  return cases;
}

Words claims() { return description().texts("claims"); }

}  // namespace spanlab::lectures
