#include "classroom/roster/roster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "classroom/intake/names.hpp"
#include "classroom/roster/headings.hpp"
#include "classroom/roster/worksheet.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

[[noreturn]] void fail(const Roster& roster, const Row& row, std::string_view message) {
  throw InputError(fmt::format("{}:{}: {}", roster.file, row.line, message));
}

void note(Roster& roster, const Row& row, std::string_view message) {
  roster.notes.push_back(fmt::format("{}:{}: {}", roster.file, row.line, message));
}

bool is_filled(const std::string& cell) { return !trimmed(cell).empty(); }
bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string::npos; }

/// Counts the cells up to the last one that is not empty.
std::size_t width_of(const Row& row) {
  std::size_t width = row.cells.size();
  while (width > 0 && !is_filled(row.cells[width - 1])) --width;
  return width;
}

/// Removes the empty columns that a spreadsheet may have to the left of the table.
void drop_margin(std::span<Row> rows) {
  const auto starts_empty = [](const Row& row) { return !is_filled(row.cells.front()); };
  while (std::ranges::all_of(rows, starts_empty)) {
    for (Row& row : rows) row.cells.erase(row.cells.begin());
  }
}

/// Makes a header for a list that has none. Its columns are an id, or an id and a name in either order.
std::vector<std::string> invented_header(const Roster& roster, std::span<const Row> rows) {
  const std::size_t width = width_of(*std::ranges::max_element(rows, {}, width_of));
  constexpr std::size_t widest = 3;
  if (width > widest) {
    fail(roster, rows.front(),
         "no row names the columns. Give the Canvas gradebook, the Moodle worksheet, or a list with `id` and `name`");
  }
  const auto any_holds = [&](std::size_t column, std::string_view letters) {
    return std::ranges::any_of(rows, [&](const Row& row) {
      return column < row.cells.size() && cell_at(row, column).find_first_of(letters) != std::string::npos;
    });
  };
  if (width == 1) return {"id"};
  std::vector<std::string> header{"id", "name"};
  if (any_holds(0, " ,") && !any_holds(1, " ,")) std::swap(header[0], header[1]);
  if (width == widest) header.emplace_back(any_holds(2, "@") ? "email" : "other");
  return header;
}

/// Finds the first row as wide as the last, in a list with no known heading. Skips it if only that row has no digit.
std::size_t first_student(std::span<const Row> rows) {
  const std::size_t width = std::min<std::size_t>(width_of(rows.back()), 2);
  auto first = std::ranges::find_if(rows, [&](const Row& row) { return width_of(row) >= width; });
  const auto is_numbered = [](const Row& row) { return std::ranges::any_of(row.cells, has_digit); };
  if (rows.end() - first > 2 && !is_numbered(*first) && std::all_of(first + 1, rows.end(), is_numbered)) ++first;
  return static_cast<std::size_t>(first - rows.begin());
}

/// Counts a row's known headings. One alone beside a number is a student, who may be called "Student" or "user".
std::size_t header_score(const Row& row) {
  const bool has_number =
      std::ranges::any_of(row.cells, [](const std::string& cell) { return intake::all_digits(cell); });
  const std::size_t known = known_headings(row);
  return known == 1 && (has_number || has_digit(row.cells.front())) ? 0 : known;
}

void split_off_header(Roster& roster, std::vector<Row> all, std::size_t (*score)(const Row&)) {
  if (all.empty()) throw InputError(fmt::format("{} is empty", roster.file));
  const auto header = std::ranges::max_element(all, {}, score);
  const bool has_header = score(*header) > 0;
  const std::size_t start = has_header ? static_cast<std::size_t>(header - all.begin()) : first_student(all);
  std::span<Row> rows = std::span(all).subspan(start);
  drop_margin(rows);
  if (has_header) {
    for (std::size_t at = 0; at < width_of(rows.front()); ++at) roster.header.push_back(cell_at(rows.front(), at));
    rows = rows.subspan(1);
  } else {
    roster.header = invented_header(roster, rows);
    if (start > 0) note(roster, rows.front(), "the rows above this one were taken for headings");
  }
  const std::size_t columns = has_header ? header->cells.size() : roster.header.size();
  for (Row& row : rows) {
    if (width_of(row) > columns) {
      fail(roster, row,
           fmt::format("{} cells stand under {} headings. Put quotes around a cell that holds the separator",
                       width_of(row), roster.header.size()));
    }
    roster.header.resize(std::max(roster.header.size(), width_of(row)));
  }
  for (Row& row : rows) {
    row.cells.resize(roster.header.size());
    if (row.cells != roster.header) roster.rows.push_back(std::move(row));
  }
}

/// Recognises "1,234,567", with any mark between the groups.
bool is_grouped(std::string_view id) {
  constexpr std::size_t group = 4;
  for (std::size_t from_end = 1; from_end <= id.size(); ++from_end) {
    const std::string_view allowed = from_end % group == 0 ? ",. '" : "0123456789";
    if (allowed.find(id[id.size() - from_end]) == std::string::npos) return false;
  }
  return id.size() > group && id.size() % group != 0;
}

/// Undoes what spreadsheets do to numbers, and what people do to stop them: `="007"`, `'007`, `311.0`, `1,234`.
std::string plain_id(std::string id) {
  if (id.starts_with("=\"") && id.ends_with('"') && id.size() > 2) id = id.substr(2, id.size() - 3);
  if (id.starts_with('\'')) id.erase(0, 1);
  const std::size_t mark = id.find_last_of(".,");
  if (mark != std::string::npos && (id.substr(mark + 1) == "0" || id.substr(mark + 1) == "00")) {
    if (const std::string whole = id.substr(0, mark); intake::all_digits(whole) || is_grouped(whole)) id = whole;
  }
  if (is_grouped(id)) std::erase_if(id, [](char letter) { return letter < '0' || letter > '9'; });
  return id;
}

std::string id_at(const Roster& roster, const Row& row, Place column) {
  std::string id = plain_id(cell_at(row, column));
  if ((mentions(id, "E+") || mentions(id, "e+")) && number_in(id)) {
    fail(roster, row,
         fmt::format(
             "a spreadsheet has rounded the id to {}. Format the column as text, or use the file as it was downloaded",
             id));
  }
  return id;
}

Place id_column(const std::vector<std::string>& header) {
  for (const Heading heading : {Heading::id, Heading::number, Heading::login, Heading::email}) {
    if (const Place place = find_heading(header, heading)) return place;
  }
  return find_title(header, "student");
}

std::size_t table_header_score(const Row& row) { return id_column(row.cells) ? known_headings(row) : 0; }

struct Columns {
  Place id;
  Place name;
  Place last_name;
  Place first_name;
  Place group;
  std::vector<std::size_t> aliases;
};

/// Finds a column with an unknown heading that tells all students apart: the first column, or one of numbers.
Place column_of_unique_values(const Roster& roster) {
  for (std::size_t column = 0; column < roster.header.size(); ++column) {
    std::set<std::string> values;
    for (const Row& row : roster.rows) {
      const std::string value = cell_at(row, column);
      if (column == 0 ? !value.empty() : intake::all_digits(value)) values.insert(value);
    }
    if (heading_of(roster.header[column]) == Heading::other && values.size() == roster.rows.size()) return column;
  }
  return std::nullopt;
}

Columns columns_of(const Roster& roster) {
  const auto find = [&](Heading heading) { return find_heading(roster.header, heading); };
  Columns columns{find(Heading::id), find(Heading::name), find(Heading::last_name), find(Heading::first_name),
                  find(Heading::group)};
  for (const Heading heading : {Heading::id, Heading::number, Heading::login, Heading::email}) {
    for (std::size_t at = 0; at < roster.header.size(); ++at) {
      if (heading_of(roster.header[at]) == heading) columns.aliases.push_back(at);
    }
  }
  if (roster.kind == Kind::canvas) columns.id = find_title(roster.header, "ID");
  if (roster.kind == Kind::moodle) {
    columns.id = columns.id.value_or(0);
    if (!columns.name && heading_of(roster.header[1]) == Heading::other) columns.name = 1;
  }
  if (!columns.id) columns.id = columns.aliases.empty() ? column_of_unique_values(roster) : columns.aliases.front();
  if (const Place name = find_title(roster.header, "name"); !columns.id && name && name != columns.name) {
    columns.id = std::exchange(columns.name, name);  // "student,name"
  }
  std::erase(columns.aliases, columns.id);
  return columns;
}

std::string name_in(const Row& row, const Columns& columns) {
  const std::string first = cell_at(row, columns.first_name);
  std::string name = cell_at(row, columns.last_name);
  if (name.empty()) name = cell_at(row, columns.name);  // beside a first name, "Name" may be the last
  if (!first.empty() && !mentions(name, first)) name += (name.empty() ? "" : ", ") + first;
  std::ranges::replace(name, '\n', ' ');
  return name;
}

/// Returns nothing if the row is not a student's.
std::optional<Entry> entry_in(Roster& roster, const Row& row, const Columns& columns) {
  Entry entry{
      .id = id_at(roster, row, columns.id), .name = name_in(row, columns), .group = cell_at(row, columns.group)};
  for (const std::size_t column : columns.aliases) {
    if (is_filled(row.cells[column])) entry.aliases.push_back(plain_id(cell_at(row, column)));
  }
  if (roster.kind == Kind::moodle) entry.id = participant_in(entry.id);
  if (roster.kind == Kind::plain && entry.id.empty() && !entry.aliases.empty()) entry.id = entry.aliases.front();
  if (!columns.id) entry.id = entry.name;
  const bool is_footer = columns.name && entry.name.empty() && entry.id.find(' ') != std::string::npos;
  if (letters_of(entry.id).empty() || is_footer || letters_of(entry.id) == "total" ||
      (roster.kind == Kind::canvas && !intake::all_digits(entry.id))) {
    const bool is_canvas_own = roster.kind == Kind::canvas && (entry.name.empty() || &row == points_possible(roster));
    if (!is_canvas_own) note(roster, row, "this row has no student's id, and was skipped");
    return std::nullopt;
  }
  return entry;
}

void read_entries(Roster& roster) {
  const Columns columns = columns_of(roster);
  std::map<std::string, std::size_t> by_id;
  for (std::size_t index = 0; index < roster.rows.size(); ++index) {
    const Row& row = roster.rows[index];
    std::optional<Entry> entry = entry_in(roster, row, columns);
    if (!entry) continue;
    entry->row = index;
    const auto [known, is_new] = by_id.emplace(entry->id, roster.entries.size());
    if (is_new) {
      roster.entries.push_back(std::move(*entry));
      continue;
    }
    const Entry& first = roster.entries[known->second];
    const std::size_t line = roster.rows[first.row].line;
    if (letters_of(first.name) != letters_of(entry->name)) {
      fail(roster, row,
           fmt::format("the id {} is given to {} here, and to {} on line {}", first.id, entry->name, first.name, line));
    }
    note(roster, row, fmt::format("{} is listed twice; line {} is used", first.id, line));
  }
  if (roster.kind == Kind::moodle) read_lateness(roster);
}

}  // namespace

Roster read_table(const std::filesystem::path& file) {
  Roster table{.file = file.string()};
  std::vector<Row> rows = read_csv(file, table_header_score);
  if (!rows.empty() && std::ranges::none_of(rows, table_header_score))
    fail(table, rows.front(), "no row names the columns. One of them must be `id`");
  split_off_header(table, std::move(rows), table_header_score);
  return table;
}

std::string id_in(const Roster& table, const Row& row) { return id_at(table, row, id_column(table.header)); }

Roster read_roster(const std::filesystem::path& file) {
  Roster roster{.description = "a plain list", .file = file.string()};
  split_off_header(roster, read_csv(file, header_score), header_score);
  roster.kind = kind_of(roster);
  if (roster.kind == Kind::canvas) roster.description = "a Canvas gradebook";
  if (roster.kind == Kind::moodle) roster.description = "a Moodle grading worksheet";
  roster.shares_work = roster.kind != Kind::moodle;
  read_entries(roster);
  if (roster.entries.empty()) {
    throw InputError(
        fmt::format("{} lists no students: it needs a row for each, with an `id` or a `name`", roster.file));
  }
  return roster;
}

}  // namespace spanlab::roster
