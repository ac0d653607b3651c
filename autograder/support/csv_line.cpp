#include "support/csv_line.hpp"

#include <string_view>

#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab {
namespace {

bool is_formula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || cell.find_first_of("=+-@") != first) return false;
  return cell[first] != '-' || cell.find_first_not_of("0123456789.,", first + 1) != std::string_view::npos;
}

/// Semicolons and tabs are quoted too: a spreadsheet may split at them, and so start a cell with a formula.
std::string in_quotes(const std::string& cell) {
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  return '"' + with_replaced(cell, {{"\"", "\"\""}}) + '"';
}

}  // namespace

std::string csv_line(const std::vector<std::string>& cells, std::optional<std::size_t> verbatim) {
  std::string line;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (at > 0) line += ',';
    const std::string cell = printable(with_replaced(cells[at], {{"\r\n", "\n"}, {"\r", "\n"}}));
    line += in_quotes(at != verbatim && is_formula(cell) ? "'" + cell : cell);
  }
  return line + '\n';
}

}  // namespace spanlab
