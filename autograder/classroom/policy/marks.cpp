#include "classroom/policy/marks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/intake/names.hpp"
#include "classroom/roster/headings.hpp"
#include "support/text.hpp"

namespace spanlab::policy {
namespace {

enum class Meaning : std::uint8_t { student, points, days_late, comment };

Meaning meaning_of(const std::string& title) {
  const std::string letters = roster::letters_of(title);
  if (intake::is_one_of(letters, {"dayslate", "latedays"})) return Meaning::days_late;
  if (intake::is_one_of(letters, {"comment", "comments", "feedback"})) return Meaning::comment;
  return roster::heading_of(title) <= roster::Heading::group ? Meaning::student : Meaning::points;
}

/// Reads "2.5", "2,5", "+1" and "-1". A mark has no groups of digits, so "1.2.26" is a date and no number.
std::optional<double> mark_in(std::string_view cell) {
  std::string text = with_replaced(cell, {{"−", "-"}});
  if (text.starts_with('\'')) text.erase(0, 1);
  if (text.starts_with('+')) text.erase(0, 1);
  const bool is_plain = text.find_first_not_of("-0123456789.,eE+") == std::string::npos &&
                        text.find_first_of(".,") == text.find_last_of(".,");
  return is_plain ? roster::number_in(text) : std::nullopt;
}

class MarksReader {
 public:
  MarksReader(const roster::Directory& students, std::vector<MarkColumn>& columns)
      : students_(&students), columns_(&columns) {}

  void read(const std::string& file) {
    const roster::Roster table = roster::read_table(file);
    std::vector<Meaning> meanings;
    std::ranges::transform(table.header, std::back_inserter(meanings), meaning_of);
    for (const roster::Row& row : table.rows) {
      place_ = fmt::format("{}:{}", file, row.line);
      id_ = id_in(table, row);
      if (intake::is_one_of(roster::letters_of(id_), {"total", "sum", "average", "mean"})) continue;
      for (std::size_t at = 0; at < meanings.size(); ++at) {
        const std::string cell = roster::cell_at(row, at);
        if (meanings[at] == Meaning::student || cell.empty() || cell == "-") continue;
        if (id_.empty()) fail("this row has marks, but no id");
        read_cell(students_->find(id_, place_), meanings[at], table.header[at], cell);
      }
    }
  }

  std::map<std::size_t, Marks> marks;

 private:
  [[noreturn]] void fail(std::string_view message) const { throw InputError(fmt::format("{}: {}", place_, message)); }

  void read_cell(std::size_t student, Meaning meaning, const std::string& title, const std::string& cell) {
    Marks& own = marks[student];
    if (meaning == Meaning::comment) {
      if (std::ranges::count(own.comments, cell) == 0) own.comments.push_back(cell);
      return;
    }
    if (title.empty()) fail(fmt::format("`{}` stands in a column that has no heading", cell));
    const std::optional<double> number = mark_in(cell);
    if (!number) {
      fail(fmt::format("`{}` under `{}` is no number. Write points as 2.5, and text under `{}`", cell, title,
                       comment_title));
    }
    if (meaning == Meaning::days_late) {
      if (*number < 0) fail(fmt::format("`{}` cannot be negative", title));
      own.days_late = agreed(student, days_late_title, *number);
      return;
    }
    const MarkColumn& column = column_titled(title);
    if (column.maximum && *number > *column.maximum)
      fail(fmt::format("{} under `{}` is more than the policy's maximum of {:g}", cell, title, *column.maximum));
    own.points[column.title] = agreed(student, column.title, *number);
  }

  const MarkColumn& column_titled(const std::string& title) {
    const auto plain = [](const std::string& text) {
      return with_replaced(intake::folded(text), {{"_", ""}, {" ", ""}, {"\n", ""}});
    };
    const auto known =
        std::ranges::find_if(*columns_, [&](const MarkColumn& it) { return plain(it.title) == plain(title); });
    if (known != columns_->end()) return *known;
    if (const std::string objection = objection_to_title(title); !objection.empty()) fail(objection);
    return columns_->emplace_back(MarkColumn{title});
  }

  /// Returns the number, unless another row gave this student a different one.
  double agreed(std::size_t student, const std::string& title, double number) {
    const auto& [first, place] = given_.try_emplace({student, title}, number, place_).first->second;
    if (first != number) fail(fmt::format("`{}` of {} is {:g} here, and {:g} at {}", title, id_, number, first, place));
    return number;
  }

  const roster::Directory* students_;
  std::vector<MarkColumn>* columns_;
  std::map<std::pair<std::size_t, std::string>, std::pair<double, std::string>> given_;
  std::string place_;
  std::string id_;
};

}  // namespace

std::string objection_to_title(const std::string& title) {
  if (intake::is_one_of(roster::letters_of(title), {"total", "sum"}))
    return fmt::format("a column `{}` would count points twice, since every column is added. Take it out", title);
  if (title.empty() || meaning_of(title) != Meaning::points)
    return fmt::format("`{}` cannot be a column of points, since that heading means something else", title);
  return {};
}

std::map<std::size_t, Marks> read_marks(const std::vector<std::string>& files, const roster::Directory& students,
                                        std::vector<MarkColumn>& columns) {
  MarksReader reader(students, columns);
  for (const std::string& file : files) reader.read(file);
  return std::move(reader.marks);
}

Marks agreed_marks(std::span<const Marks* const> members) {
  std::map<std::string, std::set<double>> points;
  std::set<double> days;
  std::set<std::vector<std::string>> comments;
  for (const Marks* member : members) {
    for (const auto& [title, number] : member->points) points[title].insert(number);
    if (member->days_late) days.insert(*member->days_late);
    if (!member->comments.empty()) comments.insert(member->comments);
  }
  Marks agreed;
  for (const auto& [title, numbers] : points) {
    if (numbers.size() == 1) agreed.points[title] = *numbers.begin();
  }
  if (days.size() == 1) agreed.days_late = *days.begin();
  if (comments.size() == 1) agreed.comments = *comments.begin();
  return agreed;
}

std::vector<std::string> fill_blanks(Marks& own, const Marks& from) {
  std::vector<std::string> titles;
  for (const auto& [title, number] : from.points) {
    if (own.points.emplace(title, number).second) titles.push_back(title);
  }
  if (from.days_late && !own.days_late) {
    own.days_late = from.days_late;
    titles.emplace_back(days_late_title);
  }
  const std::size_t had = own.comments.size();
  for (const std::string& comment : from.comments) {
    if (std::ranges::count(own.comments, comment) == 0) own.comments.push_back(comment);
  }
  if (own.comments.size() > had) titles.emplace_back(comment_title);
  return titles;
}

}  // namespace spanlab::policy
