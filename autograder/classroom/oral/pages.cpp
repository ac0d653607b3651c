#include "classroom/oral/pages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "report/html.hpp"
#include "support/text.hpp"

namespace spanlab::oral {
namespace {

using report::element;
using report::Html;
using report::prose;

/// A printed row holds so many characters of code.
constexpr std::size_t columns_of_code = 108;
constexpr std::size_t longest_question = 260;
constexpr std::size_t longest_call = 400;

/// Cuts between two characters of UTF-8.
std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xc0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

struct CodeLine {
  std::uint32_t number = 0;
  std::string text;
  std::size_t distance = 0;  ///< from the nearest line that a question is about

  [[nodiscard]] std::size_t rows() const { return text.size() / columns_of_code + 1; }
};

/// Leaves out blank lines and comments, which take room and may give an answer away.
std::vector<CodeLine> code_lines(const Part& part, const std::set<std::uint32_t>& asked) {
  // Constants, arrays and launches have the sizes that most answers depend on, so they count as much nearer.
  constexpr std::size_t distance_of_sizes = 4;
  constexpr std::size_t nearer_by = 32;
  std::vector<CodeLine> lines;
  std::uint32_t number = 0;
  for (const std::string_view line : lines_of(part.source)) {
    const std::string_view code = trimmed(line);
    const bool is_idle =
        code.empty() || code.starts_with("//") || code.starts_with("#include") || code.starts_with("#pragma");
    if (!asked.contains(++number) && is_idle) continue;
    std::size_t distance = asked.empty() ? number : std::numeric_limits<std::size_t>::max();
    // What leads up to a line matters more than what follows it.
    for (const std::size_t at : asked) distance = std::min(distance, number <= at ? at - number : 2 * (number - at));
    if (mentions(code, "constexpr") || mentions(code, "#define") || mentions(code, "__shared__") ||
        mentions(code, "<<<"))
      distance = std::min(distance, distance_of_sizes + distance / nearer_by);
    lines.push_back({number, shortened(with_replaced(line, {{"\t", "    "}}), 2 * columns_of_code - 8), distance});
  }
  return lines;
}

/// Shows the lines that the questions are about, and as many around them as fit in `rows`.
Html listing(const Part& part, std::size_t rows) {
  std::set<std::uint32_t> asked;
  for (const Question& question : part.questions) asked.insert(question.lines.begin(), question.lines.end());
  const std::vector<CodeLine> lines = code_lines(part, asked);
  std::vector<CodeLine> nearest = lines;
  std::ranges::stable_sort(nearest, {}, &CodeLine::distance);
  std::set<std::uint32_t> shown;
  for (const CodeLine& line : nearest) {
    if (line.rows() > rows) break;
    rows -= line.rows();
    shown.insert(line.number);
  }
  Html table;
  bool follows_a_gap = false;
  for (const CodeLine& line : lines) {
    if (shown.contains(line.number)) {
      const std::string style =
          fmt::format("{}{}", asked.contains(line.number) ? "shared" : "", follows_a_gap ? " gap" : "");
      table += element("tr", {{"class", style}},
                       element("td", {{"class", "number"}}, std::to_string(line.number)) +
                           element("td", {{"class", "text"}}, line.text)) +
               "\n";
    }
    follows_a_gap = !shown.contains(line.number);
  }
  return element("div", {{"class", "scroll"}}, element("table", {{"class", "source"}}, table));
}

/// Returns how many rows of code each part may have, so that the sheet fits a page that is as narrow as A4 and as short
/// as Letter. The heights are the stylesheet's, in points.
std::size_t rows_for_each_part(const Sheet& sheet) {
  constexpr std::size_t page_below_the_title = 630;
  constexpr std::size_t around_a_part = 45;
  constexpr std::size_t row_of_code = 9;
  const auto height_of = [](std::size_t characters) {
    constexpr std::size_t columns_of_prose = 90;
    constexpr std::size_t row_of_prose = 13;
    constexpr std::size_t margin = 8;
    return (characters / columns_of_prose + 1) * row_of_prose + margin;
  };
  std::size_t taken = 0;
  for (const Part& part : sheet.parts) {
    taken += around_a_part + height_of(std::min(part.call.size(), longest_call));
    for (const Question& question : part.questions)
      taken += height_of(std::min(question.text.size(), longest_question));
  }
  return (page_below_the_title - taken) / row_of_code / sheet.parts.size();
}

Html answer_to(const Question& question) {
  constexpr std::size_t longest_answer = 600;
  constexpr std::size_t most_details = 6;
  std::string details;
  for (std::size_t i = 0; i < question.details.size() && i < most_details; ++i)
    details += shortened(question.details[i], 2 * columns_of_code) + "\n";
  return element("div", {{"class", "note"}},
                 element("p", prose(shortened(question.answer, longest_answer))) +
                     (details.empty() ? Html() : element("pre", details)));
}

Html section_of(const Sheet& sheet, bool is_key) {
  constexpr std::size_t longest_name = 60;
  Html body = element("h1", fmt::format("{}: {}", is_key ? "Key to the oral check" : "Oral check",
                                        shortened(sheet.student, longest_name)));
  body += element("p", {{"class", "small faint"}},
                  is_key ? fmt::format("Not for the student. The emulator computed each answer. Seed {}.", sheet.seed)
                         : "These questions are about the code that you handed in. Say how you get each answer.");
  std::size_t number = 1;
  for (const Part& part : sheet.parts) {
    body += element("h3", part.task);
    if (!is_key) body += listing(part, rows_for_each_part(sheet));
    if (!part.call.empty()) body += element("p", prose(shortened(part.call, longest_call)));
    Html items;
    for (const Question& question : part.questions)
      items += element("li", prose(shortened(question.text, longest_question)) + (is_key ? answer_to(question) : ""));
    body += element("ol", {{"start", std::to_string(number)}}, items);
    number += part.questions.size();
  }
  return element("section", {{"class", "oral"}}, body) + "\n";
}

std::string page_of(std::span<const Sheet> sheets, bool is_key) {
  Html body;
  for (const Sheet& sheet : sheets) body += section_of(sheet, is_key);
  return report::html_page(is_key ? "Key to the oral check" : "Oral check", body);
}

}  // namespace

std::string render_sheets(std::span<const Sheet> sheets) { return page_of(sheets, false); }
std::string render_keys(std::span<const Sheet> sheets) { return page_of(sheets, true); }

}  // namespace spanlab::oral
