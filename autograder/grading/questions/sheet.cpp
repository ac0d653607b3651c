#include "grading/questions/sheet.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace spanlab::questions {
namespace {

/// No real answer is this long. The limit bounds what a hostile file can make the grader evaluate or quote.
constexpr std::size_t longest_value = 200;

std::string_view before_comment(std::string_view text) { return trimmed(before(text, "#")); }

void read_value(std::string_view text, SheetLine& line) {
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    line.value = before_comment(text);
    return;
  }
  const std::string tripled(3, text.front());
  const std::string_view quote = text.substr(0, text.starts_with(tripled) ? tripled.size() : 1);
  const std::size_t close = text.find(quote, quote.size());
  if (close == std::string_view::npos) {
    line.fault = "the quotation mark is never closed";
  } else if (!before_comment(text.substr(close + quote.size())).empty()) {
    line.fault = "something follows the closing quotation mark";
  } else {
    line.value = trimmed(text.substr(quote.size(), close - quote.size()));
  }
}

SheetLine read_line(std::string_view text, std::uint32_t number) {
  SheetLine line{number};
  const std::size_t equals = before_comment(text).find('=');
  const std::size_t key_end = equals == std::string_view::npos ? text.find_first_of(" \t:") : equals;
  line.key = in_small_letters(
      trimmed(with_replaced(text.substr(0, key_end), {{"\"", ""}, {"'", ""}})).substr(0, longest_value));
  if (equals == std::string_view::npos) {
    line.fault = "this line has no `=`";
  } else {
    read_value(trimmed(text.substr(equals + 1)), line);
  }
  if (line.value.size() > longest_value) line = {number, line.key, "", "the answer is too long"};
  return line;
}

}  // namespace

std::vector<SheetLine> read_sheet(std::string_view text) {
  // A word processor curls the quotation marks, and a web page brings spaces that do not break.
  const std::string plain =
      with_replaced(text, {{"“", "\""}, {"”", "\""}, {"„", "\""}, {"‘", "'"}, {"’", "'"}, {"\u00a0", " "}});
  std::vector<SheetLine> lines;
  std::uint32_t number = 0;
  for (const std::string_view whole : lines_of(plain)) {
    const std::string_view line = trimmed(whole);
    ++number;
    if (!line.empty() && !line.starts_with('#')) lines.push_back(read_line(line, number));
  }
  return lines;
}

std::optional<SheetLine> line_for(std::string_view question, const std::vector<SheetLine>& lines) {
  std::optional<SheetLine> chosen;
  for (const SheetLine& line : lines) {
    if (line.key != question || (line.value.empty() && line.fault.empty())) continue;
    if (chosen && chosen->value != line.value) {
      return SheetLine{line.number, line.key, line.value, fmt::format("line {} answers this too", chosen->number)};
    }
    chosen = line;
  }
  return chosen;
}

std::vector<std::string> letters(std::size_t count) {
  std::vector<std::string> all;
  for (char letter = 'a'; all.size() < count; ++letter) all.emplace_back(1, letter);
  return all;
}

}  // namespace spanlab::questions
