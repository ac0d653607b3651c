#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "classroom/gradebook/formats.hpp"
#include "support/csv_line.hpp"
#include "support/encoding.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace spanlab::gradebook {
namespace {

using report::Tone;

/// The summary lists this many, and the class page has the rest.
constexpr std::size_t most_listed = 12;

std::string paragraph(std::string_view text) { return wrapped(printable(text), 2); }

std::string tasks_table(const Gradebook& book, const report::Style& style) {
  std::vector<std::vector<std::string>> rows{{"", "passed", "failed", "not attempted", "needs review", "mean"}};
  for (std::string& heading : rows.front()) heading = style.paint(Tone::faint, heading);
  for (std::size_t column = 0; column < book.columns.size(); ++column) {
    const Tally tally = book.tally(column);
    std::vector<std::string>& row = rows.emplace_back(1, book.columns[column]);
    for (const std::size_t count : tally.by_status) row.push_back(std::to_string(count));
    row.push_back(fmt::format("{} of {}", points_text(tally.mean), points_text(tally.max_score)));
  }
  return report::table(rows, "lrrrrr", 2);
}

std::string names_of(const Gradebook& book, std::string_view heading, const std::vector<std::size_t>& people,
                     const report::Style& style) {
  if (people.empty()) return "";
  std::vector<std::string> names;
  for (const std::size_t person : people) {
    if (names.size() < most_listed) names.push_back(book.people[person].label());
  }
  if (people.size() > most_listed) names.push_back(fmt::format("and {} more", people.size() - most_listed));
  return fmt::format("\n{}\n{}", style.paint(Tone::strong, fmt::format("{} ({})", heading, people.size())),
                     paragraph(fmt::format("{}", fmt::join(names, "; "))));
}

std::string section(const std::string& heading, const std::vector<std::string>& lines, std::size_t most = most_listed) {
  if (lines.empty()) return "";
  std::string text = "\n" + heading + "\n";
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) text += paragraph(lines[i]);
  if (lines.size() > most) text += paragraph(fmt::format("and {} more, on the class page", lines.size() - most));
  return text;
}

/// Returns one line for each person, since a refused archive sends every item to review for the same reason.
std::vector<std::string> review_lines(const Gradebook& book) {
  std::vector<std::string> lines;
  for (auto first = book.reviews.begin(); first != book.reviews.end();) {
    const auto end = std::ranges::upper_bound(book.reviews, first->person, {}, &Review::person);
    const std::string more = end - first > 1 ? fmt::format(" and {} more", end - first - 1) : "";
    // A fault of the machine comes first, since it holds up the whole class.
    const auto fault = std::ranges::find(first, end, result::Cause::machine, &Review::cause);
    const Review& shown = fault == end ? *first : *fault;
    lines.insert(
        fault == end ? lines.end() : lines.begin(),
        fmt::format("{}, {}{}: {}", book.people[shown.person].label(), shown.item, more, before(shown.why, "\n")));
    first = end;
  }
  return lines;
}

std::vector<std::string> remark_lines(const Gradebook& book) {
  std::vector<std::string> lines;
  lines.reserve(book.remarks.size());
  for (const auto& [person, text] : book.remarks) lines.push_back(book.people[person].label() + ": " + text);
  return lines;
}

std::string changes_section(const Gradebook& book, const report::Style& style) {
  if (!book.changes) return "";
  if (book.changes->empty()) return "\nNo grade changed since the last run.\n";
  std::vector<std::string> lines;
  for (const Change& change : *book.changes)
    lines.push_back(fmt::format("{}: {}. {}", change.label, from_and_to(change), change.why));
  return section(style.paint(Tone::doubtful, fmt::format("Changed since the last run ({})", lines.size())), lines);
}

std::string next_steps(const Gradebook& book) {
  const auto path = [&](const char* file) {
    const std::string near = (book.out / file).lexically_proximate(std::filesystem::current_path());
    return near.starts_with("..") ? (book.out / file).string() : near;
  };
  if (book.has_open_fault()) {
    return "  1. Mend the machine, as the lines under \"Needs review\" say\n"
           "  2. Run the same command again. It grades only what is left\n";
  }
  std::vector<std::string> steps{"Look over the class: " + path(files::class_page)};
  if (!book.reviews.empty()) {
    steps.emplace_back(
        "Settle what needs review: mend the submission, or give an override with --policy. Then run again");
  }
  if (!book.unmarked().empty())
    steps.push_back(fmt::format("Fill in {}, and run again with --marks", path(files::marks)));
  steps.push_back(
      book.roster.empty()
          ? fmt::format("Take the grades from {}. With --roster you get a file to upload", path(files::grades))
          : fmt::format("Upload {}. {} has each task's points", path(files::upload), files::grades));
  steps.push_back("Hand back " + path(files::feedback));
  std::string text;
  for (std::size_t i = 0; i < steps.size(); ++i) text += fmt::format("  {}. {}\n", i + 1, printable(steps[i]));
  return text;
}

}  // namespace

std::string to_csv(const Gradebook& book) {
  std::vector<std::string> cells{"id", "name"};
  cells.insert(cells.end(), book.columns.begin(), book.columns.end());
  for (const policy::MarkColumn& column : book.mark_columns) cells.push_back(column.title);
  cells.emplace_back("total");
  std::string text = csv_line(cells);
  for (const Person& person : book.people) {
    cells = {person.id, person.name};
    for (const Cell& cell : person.cells) cells.push_back(points_text(cell.score));
    for (const policy::MarkColumn& column : book.mark_columns)
      cells.push_back(mark_of(person, column) ? points_text(mark_of(person, column)) : "");
    cells.push_back(points_text(person.grade.total));
    text += csv_line(cells);
  }
  return text;
}

std::string render_summary(const Gradebook& book, const report::Style& style) {
  std::string text = fmt::format("{}: {} handed in", style.paint(Tone::strong, book.subject),
                                 book.people.size() - book.missing().size());
  if (const std::optional<double> median = book.median()) {
    text += fmt::format(", median {} of {}", points_text(median), points_text(book.max_total()));
  }
  text += "\n\n" + tasks_table(book, style) + "\n" + paragraph(book.conditions());
  text += section(style.paint(Tone::strong, "Files chosen and grades adjusted"), remark_lines(book));
  text += section(style.paint(Tone::strong, "Notes"), book.notes);
  text += names_of(book, "Missing", book.missing(), style);
  text += names_of(book, "Unknown: not on the roster", book.unknown(), style);
  text += names_of(book, "Late", book.late(), style);
  text += names_of(book, "Not marked yet, and so without a total", book.unmarked(), style);
  text +=
      section(style.paint(Tone::doubtful, fmt::format("Needs review ({})", book.reviews.size())), review_lines(book));
  if (!book.similar.empty()) {
    text += section(style.paint(Tone::strong, fmt::format("Similar submissions ({})", book.similar.size())),
                    {"The class page shows them side by side. They cost no points."});
  }
  text += changes_section(book, style);
  text += section(style.paint(Tone::bad, "Warnings"), book.warnings, book.warnings.size());
  return text + "\n" + style.paint(Tone::strong, "Next") + "\n" + next_steps(book);
}

}  // namespace spanlab::gradebook
