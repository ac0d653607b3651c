#include "classroom/roster/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "support/encoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

class Parser {
 public:
  Parser(std::string_view text, char separator) : text_(text), separator_(separator) {
    while (!text_.empty()) read_row();
  }

  std::vector<Row> rows;
  std::size_t unclosed = 0;  ///< the first line with a quotation mark that is never closed

 private:
  void read_row() {
    Row row{.line = line_};
    for (bool more = true; more;) {
      row.cells.push_back(read_cell());
      more = text_.starts_with(separator_);
      if (!text_.empty()) text_.remove_prefix(1);
    }
    ++line_;
    const auto is_blank = [](const std::string& cell) { return trimmed(cell).empty(); };
    if (!std::ranges::all_of(row.cells, is_blank)) rows.push_back(std::move(row));
  }

  std::string read_cell() {
    const std::size_t first = text_.find_first_not_of(' ');
    if (first == std::string::npos || text_[first] != '"') return std::string(read_plain());
    text_.remove_prefix(first + 1);
    std::string cell;
    std::size_t quote = text_.find('"');
    for (; quote != std::string::npos && text_.substr(quote).starts_with("\"\""); quote = text_.find('"')) {
      cell += text_.substr(0, quote + 1);
      text_.remove_prefix(quote + 2);
    }
    cell += text_.substr(0, quote);
    text_.remove_prefix(quote == std::string::npos ? text_.size() : quote + 1);
    const std::string_view after = read_plain();
    const bool ends_here = trimmed(after).empty();
    const auto line_ends = static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    // A quotation mark that stands lines later, in the middle of a cell, really opens another cell.
    if (unclosed == 0 && (quote == std::string::npos || (line_ends > 0 && !ends_here))) unclosed = line_;
    line_ += line_ends;
    if (!ends_here) cell += after;
    return cell;
  }

  std::string_view read_plain() {
    const std::string_view cell = text_.substr(0, text_.find_first_of(std::string{separator_, '\n'}));
    text_.remove_prefix(cell.size());
    return cell;
  }

  std::string_view text_;
  char separator_;
  std::size_t line_ = 1;
};

/// Names the file's format, or returns "" if it may be a table.
std::string_view other_format(std::string_view text) {
  if (text.starts_with("PK\3\4")) return "a workbook (.xlsx, .ods, .numbers) or a zip";
  if (text.starts_with("ÐÏ\x11")) return "an Excel workbook (.xls)";
  if (text.starts_with("%PDF")) return "a PDF";
  if (trimmed(text).starts_with('<')) return "a web page or XML";
  return text.find('\0') == std::string::npos ? "" : "not text";
}

/// Reads Excel's first line, `sep=;`, and leaves that line empty.
std::optional<char> take_declared_separator(std::string& text) {
  constexpr std::string_view mark = "sep=";
  const std::size_t start = text.starts_with('"') ? 1 : 0;
  if (text.size() <= start + mark.size() || in_small_letters(text.substr(start, mark.size())) != mark)
    return std::nullopt;
  const char separator = text[start + mark.size()];
  text.erase(0, text.find('\n'));
  return separator == '\n' ? std::nullopt : std::optional(separator);
}

}  // namespace

std::vector<Row> read_csv(const std::filesystem::path& file,
                          const std::function<std::size_t(const Row&)>& known_headings) {
  std::optional<std::string> text = read_text(file);
  if (!text) throw InputError(fmt::format("{}: there is no such file, or it cannot be read", file.string()));
  if (const std::string_view format = other_format(*text); !format.empty()) {
    throw InputError(fmt::format("{} is {}. Save the list as CSV, and give that file", file.string(), format));
  }
  const std::optional<char> declared = take_declared_separator(*text);
  // Commas come last, and so lose a tie: in a file with another separator they stand in names and numbers.
  std::vector<Parser> readings;
  for (const char separator : declared ? std::string(1, *declared) : "\t;|,") readings.emplace_back(*text, separator);
  const auto score_of = [&](const Parser& reading) {
    std::pair<std::size_t, std::size_t> headings_and_split_rows;
    for (const Row& row : reading.rows) {
      headings_and_split_rows.first = std::max(headings_and_split_rows.first, known_headings(row));
      headings_and_split_rows.second += row.cells.size() > 1 ? 1 : 0;
    }
    return headings_and_split_rows;
  };
  Parser& best = *std::ranges::max_element(readings, {}, score_of);
  if (best.unclosed != 0) {
    throw InputError(fmt::format("{}:{}: a quotation mark is never closed", file.string(), best.unclosed));
  }
  return std::move(best.rows);
}

std::optional<double> number_in(std::string_view cell) {
  cell = trimmed(cell);
  const std::size_t mark = cell.find_last_of(".,");
  std::string plain(cell.substr(0, mark));
  std::erase_if(plain, [](char letter) { return letter == '.' || letter == ',' || letter == ' '; });
  if (mark != std::string::npos) plain += fmt::format(".{}", cell.substr(mark + 1));
  double number = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (error != std::errc() || end != plain.data() + plain.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace spanlab::roster
