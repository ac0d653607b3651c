#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "classroom/roster/headings.hpp"
#include "classroom/roster/roster.hpp"
#include "support/csv_line.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

using Cells = std::vector<std::string>;

std::string cell_for(double points, char decimal_mark = '.') {
  std::string cell = fmt::format("{:.2f}", points);
  std::ranges::replace(cell, '.', decimal_mark);
  return cell;
}

/// Turns marks into points for the roster's column, and collects notes for the instructor.
class MarkConverter {
 public:
  explicit MarkConverter(const Roster& roster) : roster_(&roster) {}

  /// Returns nothing if the mark needs review.
  std::optional<double> points(const Mark& mark, std::optional<double> maximum) {
    if (!mark.score) {
      remark("left without a grade until reviewed", mark);
      return std::nullopt;
    }
    if (!maximum || *maximum <= 0 || mark.max_score <= 0 || *maximum == mark.max_score) return mark.score;
    scalings_.insert(
        fmt::format("scores out of {:g} are scaled to the column's maximum of {:g}", mark.max_score, *maximum));
    return *mark.score / mark.max_score * *maximum;
  }

  void remark(const std::string& what, const Mark& mark) {
    students_by_remark_[what].push_back(roster_->entries.at(mark.entry).id);
  }

  /// Returns the cell for a grade that goes into the file.
  std::string enter(const Mark& mark, double grade, char decimal_mark = '.') {
    std::string cell = cell_for(grade, decimal_mark);
    grades_[mark.entry] = number_in(cell).value_or(grade);
    return cell;
  }

  [[nodiscard]] Upload upload(std::string csv) const {
    std::vector<std::string> notes(scalings_.begin(), scalings_.end());
    for (const auto& [what, ids] : students_by_remark_)
      notes.push_back(fmt::format("{}: {}", what, fmt::join(ids, ", ")));
    return {std::move(csv), notes, grades_};
  }

 private:
  const Roster* roster_;
  std::set<std::string> scalings_;
  std::map<std::string, std::vector<std::string>> students_by_remark_;
  std::map<std::size_t, double> grades_;
};

/// Returns the gradebook's columns between ID and Section, in the only order that Canvas's import accepts.
Cells optional_canvas_headings(const Roster& roster) {
  const auto has = [&](std::string_view title) { return find_title(roster.header, title).has_value(); };
  if (!has("SIS Login ID")) return {};
  if (!has("SIS User ID")) return {"SIS Login ID"};
  Cells headings{"SIS User ID", "SIS Login ID", "Integration ID", "Root Account"};
  std::erase_if(headings, [&](const std::string& title) { return !has(title); });
  return headings;
}

/// Writes one assignment, and only the students who have a grade, since Canvas takes an empty cell for a change.
Upload for_canvas(const Roster& roster, const Column& column, const std::vector<Mark>& marks) {
  Cells copied = optional_canvas_headings(roster);
  copied.emplace_back("Section");
  Cells header{"Student", "ID"};
  header.insert(header.end(), copied.begin(), copied.end());
  header.push_back(column.title);
  std::string csv = csv_line(header);

  const Row* const possible = points_possible(roster);
  std::optional<double> maximum = possible ? number_in(cell_at(*possible, column.index)) : std::nullopt;
  if (!column.index && !marks.empty()) maximum = std::ranges::max(marks, {}, &Mark::max_score).max_score;
  if (maximum) {
    Cells cells(header.size());
    cells.front() = "    Points Possible";
    cells.back() = cell_for(*maximum);
    csv += csv_line(cells);
  }
  MarkConverter converter(roster);
  for (const Mark& mark : marks) {
    const Entry& entry = roster.entries.at(mark.entry);
    const Row& row = roster.rows[entry.row];
    if (const std::string before = letters_of(cell_at(row, column.index)); before == "ex" || before == "na") {
      converter.remark("excused or not assigned in Canvas, and left so", mark);
    } else if (const std::optional<double> points = converter.points(mark, maximum)) {
      Cells cells{entry.name, entry.id};
      for (const std::string& title : copied) cells.push_back(cell_at(row, find_title(roster.header, title)));
      cells.push_back(converter.enter(mark, *points));
      csv += csv_line(cells);
    }
  }
  Upload upload = converter.upload(csv);
  if (!maximum && column.index)
    upload.notes.push_back(fmt::format("{} gives no Points Possible, so scores are not scaled", roster.file));
  return upload;
}

/// Escapes a comment, which Moodle shows as HTML. Its first character must not start a spreadsheet's formula.
std::string as_html(std::string_view text) {
  std::string html = with_replaced(text.substr(0, text.find_last_not_of('\n') + 1),
                                   {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\n", "<br>"}});
  if (html.find_first_of("=+-@") == 0) html.replace(0, 1, fmt::format("&#{};", static_cast<int>(html.front())));
  return html;
}

std::string whole_table(const Cells& header, const std::vector<Row>& rows, Place verbatim) {
  std::string csv = csv_line(header);
  for (const Row& row : rows) csv += csv_line(row.cells, verbatim);
  return csv;
}

/// Returns the decimal mark of the worksheet's language, which Moodle expects even if a spreadsheet has changed it.
char decimal_mark_of(const Roster& roster, const WorksheetColumns& columns) {
  if (find_title(roster.header, "Identifier")) return '.';
  return cell_at(roster.rows[roster.entries.front().row], columns.maximum).find(',') == std::string::npos ? '.' : ',';
}

Upload for_moodle(const Roster& roster, const Column& column, const std::vector<Mark>& marks) {
  const WorksheetColumns columns = worksheet_columns(roster);
  const std::size_t grade = column.index.value();
  const char decimal_mark = decimal_mark_of(roster, columns);
  std::vector<Row> rows = roster.rows;
  for (Row& row : rows) {
    if (number_in(row.cells[grade])) std::ranges::replace(row.cells[grade], ',', decimal_mark);
  }
  MarkConverter converter(roster);
  for (const Mark& mark : marks) {
    Row& row = rows[roster.entries.at(mark.entry).row];
    const std::optional<double> maximum = number_in(cell_at(row, columns.maximum));
    const std::optional<double> points = converter.points(mark, maximum);
    if (!points) continue;
    if (maximum && *points > *maximum)
      converter.remark("lowered to the maximum, above which Moodle takes no grade", mark);
    row.cells[grade] = converter.enter(mark, std::min(*points, maximum.value_or(*points)), decimal_mark);
    if (!columns.comments || mark.comment.empty()) continue;
    const std::string before = cell_at(row, columns.comments);
    row.cells[*columns.comments] = as_html(mark.comment);
    if (!before.empty() && before != row.cells[*columns.comments])
      converter.remark("an earlier comment is replaced", mark);
  }
  Upload upload = converter.upload(whole_table(roster.header, rows, columns.comments));
  if (!columns.comments) {
    upload.notes.emplace_back(
        "the worksheet has no column for comments: switch feedback comments on in Moodle to upload them");
  }
  if (!columns.graded) {
    upload.notes.emplace_back(
        "the worksheet lacks `Last modified (grade)`, without which Moodle rejects it: download it again");
  }
  return upload;
}

Upload for_plain_list(const Roster& roster, const Column& column, const std::vector<Mark>& marks) {
  Cells header = roster.header;
  if (!column.index) header.push_back(column.title);
  std::vector<Row> rows = roster.rows;
  for (Row& row : rows) row.cells.resize(header.size());
  MarkConverter converter(roster);
  for (const Mark& mark : marks) {
    const std::optional<double> points = converter.points(mark, std::nullopt);
    Row& row = rows[roster.entries.at(mark.entry).row];
    if (points) row.cells[column.index.value_or(header.size() - 1)] = converter.enter(mark, *points);
  }
  return converter.upload(whole_table(header, rows, std::nullopt));
}

}  // namespace

Upload fill_in(const Roster& roster, const Column& column, const std::vector<Mark>& marks) {
  std::vector<Mark> in_order = marks;
  std::ranges::sort(in_order, {}, &Mark::entry);
  if (roster.kind == Kind::canvas) return for_canvas(roster, column, in_order);
  return roster.kind == Kind::moodle ? for_moodle(roster, column, in_order) : for_plain_list(roster, column, in_order);
}

}  // namespace spanlab::roster
