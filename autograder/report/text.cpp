#include "report/text.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

constexpr char escape = '\x1b';

/// Returns the width in characters. Colour codes and the later bytes of a UTF-8 character take no room.
std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  bool in_code = false;
  for (const char byte : text) {
    in_code |= byte == escape;
    if (!in_code && (static_cast<unsigned char>(byte) & 0xc0) != 0x80) ++width;
    in_code &= byte != 'm';
  }
  return width;
}

}  // namespace

Style Style::of(std::FILE* stream) {
  return {isatty(fileno(stream)) == 1 && !environment_variable("NO_COLOR") && environment_variable("TERM") != "dumb"};
}

std::string Style::paint(Tone tone, std::string_view text) const {
  constexpr auto codes = std::to_array<std::string_view>({"", "1", "2", "1;32", "1;31", "1;33"});
  if (!colour || tone == Tone::plain || text.empty()) return std::string(text);
  return fmt::format("{0}[{1}m{2}{0}[0m", escape, codes.at(static_cast<std::size_t>(tone)), text);
}

std::string indented(std::string_view text, std::size_t depth) {
  std::string lines;
  for (const std::string_view line : lines_of(text)) {
    lines += fmt::format("{:{}}{}\n", "", line.empty() ? 0 : depth, printable(line));
  }
  return lines;
}

bool is_laid_out(std::string_view text) { return text.starts_with(' ') || mentions(text, "  "); }

std::string superscript(int exponent) {
  constexpr auto digits = std::to_array<std::string_view>({"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"});
  std::string raised;
  for (const char c : std::to_string(exponent)) raised += c == '-' ? "⁻" : digits.at(c - '0');
  return raised;
}

std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment, std::size_t margin) {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line(margin, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += (i < alignment.size() && alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace spanlab::report
