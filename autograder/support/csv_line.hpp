/// @file
/// Lines of CSV that are safe to open in a spreadsheet.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace spanlab {

/// Joins the cells with commas, quotes those that need it, and adds a line feed. A cell that begins with `=`, `+`, `-`
/// or `@` gets an apostrophe in front, so that a spreadsheet does not run it as a formula. Numbers, a lone `-` and the
/// cell at index `verbatim`, which must be read back unchanged, get none.
std::string csv_line(const std::vector<std::string>& cells, std::optional<std::size_t> verbatim = {});

}  // namespace spanlab
