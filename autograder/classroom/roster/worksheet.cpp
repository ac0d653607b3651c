#include "classroom/roster/worksheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "classroom/intake/names.hpp"
#include "classroom/roster/headings.hpp"
#include "classroom/roster/times.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

// Moodle's columns are: identifier, name, the site's choice of identity fields, status, three dates if anyone has dates
// of their own, team, marker, grade. A status joins its parts with " - ": the state, how late, and the extension.
constexpr std::string_view joint = " - ";
constexpr std::string_view digits = "0123456789";

std::vector<std::string_view> numbers_of(std::string_view text) {
  std::vector<std::string_view> numbers;
  for (std::size_t at = 0; (at = text.find_first_of(digits, at)) != std::string::npos; at += numbers.back().size())
    numbers.push_back(text.substr(at, text.find_first_not_of(digits, at) - at));
  return numbers;
}

bool is_date(std::string_view text) {
  const std::vector<std::string_view> numbers = numbers_of(text);
  constexpr std::size_t year_digits = 4;
  return numbers.size() > 2 ||
         (numbers.size() == 2 && std::ranges::count(numbers, year_digits, &std::string_view::size) > 0 &&
          numbers.front().size() <= year_digits);
}

/// Recognises "2 days 3 hours late" in any language: one number or two, each followed by its unit.
bool is_duration(std::string_view text) {
  const std::vector<std::string_view> numbers = numbers_of(text);
  return !numbers.empty() && !is_date(text) && std::ranges::all_of(numbers, [&](std::string_view number) {
    const std::string_view rest = trimmed(text.substr(number.data() + number.size() - text.data()));
    return !rest.empty() && (static_cast<unsigned char>(rest[0]) >= 0x80 || std::isalpha(rest[0]) != 0);
  });
}

/// A spreadsheet may have turned the hyphens into dashes.
std::string plain_cell(const Row& row, Place column) {
  return with_replaced(cell_at(row, column), {{"–", "-"}, {"—", "-"}, {"\u00a0", " "}});
}

template <class Test>
bool holds_for_all(const Roster& roster, std::size_t column, Test test) {
  return std::ranges::all_of(roster.entries,
                             [&](const Entry& it) { return test(plain_cell(roster.rows[it.row], column)); });
}

/// Returns the columns before the grade that have no known heading.
std::vector<std::size_t> unknown_columns(const Roster& roster) {
  std::vector<std::size_t> columns;
  for (std::size_t at = 1; at < worksheet_columns(roster).grade.value_or(0); ++at) {
    if (heading_of(roster.header[at]) == Heading::other) columns.push_back(at);
  }
  return columns;
}

/// Returns the columns that may be the status and have something to tell: a lateness, or an extension.
std::vector<std::size_t> status_columns(const Roster& roster) {
  if (const Place known = find_heading(roster.header, Heading::status)) return {*known};
  std::vector<std::size_t> columns = unknown_columns(roster);
  std::erase_if(columns, [&](std::size_t at) {
    const auto starts_with_words = [](const std::string& cell) {
      return !cell.empty() && numbers_of(before(cell, joint)).empty();
    };
    const auto tells_nothing = [](const std::string& cell) {
      const std::string_view rest = after(cell, joint);
      return !is_date(rest) && !is_duration(rest);
    };
    return !holds_for_all(roster, at, starts_with_words) || holds_for_all(roster, at, tells_nothing);
  });
  return columns;
}

bool holds_dates(const Roster& roster, std::size_t column) {
  return holds_for_all(roster, column, [](const std::string& cell) { return cell.empty() || is_date(cell); });
}

/// Finds the second of three columns of dates: allow submissions from, due date, cut-off date.
Place due_column(const Roster& roster) {
  if (const Place known = find_title(roster.header, "Due date")) return known;
  const std::vector<std::size_t> columns = unknown_columns(roster);
  for (std::size_t i = 0; i + 2 < columns.size(); ++i) {
    const std::size_t at = columns[i];
    const bool follows_status = holds_for_all(roster, at - 1, [](const std::string& cell) { return !cell.empty(); });
    if (follows_status && columns[i + 2] == at + 2 && holds_dates(roster, at) && holds_dates(roster, at + 1) &&
        holds_dates(roster, at + 2)) {
      return at + 1;
    }
  }
  return std::nullopt;
}

class LatenessReader {
 public:
  explicit LatenessReader(Roster& roster) : roster_(&roster) {}

  void read() {
    const std::vector<std::size_t> statuses = status_columns(*roster_);
    if (statuses.size() > 1) {
      roster_->warnings.push_back(
          fmt::format("{}: either `{}` or `{}` could be the status, so its lateness and extensions are not used. "
                      "Download the worksheet in English.",
                      roster_->file, roster_->header[statuses[0]], roster_->header[statuses[1]]));
    }
    const Place status = statuses.size() == 1 ? Place(statuses.front()) : std::nullopt;
    const Place submitted = worksheet_columns(*roster_).submitted;
    const Place due = due_column(*roster_);
    for (Entry& entry : roster_->entries) {
      const Row& row = roster_->rows[entry.row];
      if (const std::string stamp = cell_at(row, submitted); !numbers_of(stamp).empty()) {
        entry.stamp = stamp;
        entry.submitted = time_at(row, stamp);
      }
      if (const std::string date = cell_at(row, due); !numbers_of(date).empty()) set_deadline(entry, date);
      read_status(entry, plain_cell(row, status));
    }
  }

 private:
  void read_status(Entry& entry, const std::string& status) {
    for (std::string_view rest = after(status, joint); !rest.empty(); rest = after(rest, joint)) {
      const std::string_view part = before(rest, joint);
      if (is_date(part)) set_deadline(entry, part);
      // With nothing handed in, the duration is that of "Assignment is overdue by: 2 days".
      if (is_duration(part) && (!entry.stamp.empty() || !mentions(part, ":"))) entry.late = true;
    }
  }

  void set_deadline(Entry& entry, std::string_view text) {
    entry.deadline = time_at(roster_->rows[entry.row], text);
    entry.is_deadline_unread = !entry.deadline;
  }

  std::optional<std::chrono::local_seconds> time_at(const Row& row, std::string_view text) {
    const std::optional<std::chrono::local_seconds> time = time_in(text);
    if (!time && !std::exchange(has_warned_, true)) {
      roster_->warnings.push_back(fmt::format(
          "{}:{}: times such as `{}` cannot be read. There, only Moodle's status says who is late, and not by how "
          "many days. Download the worksheet in English, and do not save it again.",
          roster_->file, row.line, text));
    }
    return time;
  }

  Roster* roster_;
  bool has_warned_ = false;
};

}  // namespace

void read_lateness(Roster& roster) { LatenessReader(roster).read(); }

std::vector<std::size_t> possible_team_columns(const Roster& roster) {
  if (roster.kind != Kind::moodle || find_heading(roster.header, Heading::group)) return {};
  const std::size_t status = find_heading(roster.header, Heading::status).value_or(1);
  std::vector<std::size_t> columns = unknown_columns(roster);
  std::erase_if(columns, [&](std::size_t at) { return at <= status || holds_dates(roster, at); });
  return columns;
}

}  // namespace spanlab::roster
