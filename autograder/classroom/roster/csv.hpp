/// @file
/// Reads tables as spreadsheets save them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::roster {

struct Row {
  std::size_t line = 0;  ///< where it starts in the file, from 1
  std::vector<std::string> cells;
};

/// Returns the rows that are not blank, in UTF-8. It picks the separator that gives some row the most `known_headings`.
/// Throws InputError if the file is no such table, as a workbook is not.
std::vector<Row> read_csv(const std::filesystem::path& file,
                          const std::function<std::size_t(const Row&)>& known_headings);

/// Takes the last point or comma for the decimal mark, as Canvas does.
std::optional<double> number_in(std::string_view cell);

}  // namespace spanlab::roster
