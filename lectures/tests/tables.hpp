/// @file
/// The lectures' measured tables and plots, which tables.toml describes and the recordings fill.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/plot.hpp"
#include "words.hpp"

namespace spanlab::lectures {

struct Table {
  struct Row {
    std::string label;
    std::string key;                           ///< what stands for `{}` in the columns' formulas
    std::vector<std::optional<double>> cells;  ///< nothing where a pairing was too slow to be run
  };

  std::string name;
  std::string caption;
  Words headings;  ///< of the labels, and then of each column
  std::vector<Row> rows;
  std::string plot_unit;  ///< labels the vertical axis of figures/<name>.svg; empty if there is no such plot
};

/// Throws if a recording lacks something that tables.toml names.
const std::vector<Table>& measured_tables();

/// Sizes such as "2^20" lie along a logarithmic axis; other rows are categories.
report::Plot plot_of(const Table& table);

std::string to_markdown(const Table& table);

/// Whether an inequality between two formulas holds in the recordings.
bool holds(const std::string& claim);

/// "[GPU] TASK CASE", for each row of a table that shows predictions. lectures/recorded/predicted.tsv keeps them.
Words predicted_cases();

/// The comparisons that the prose makes between measured figures.
Words claims();

}  // namespace spanlab::lectures
