/// @file
/// Reads the points and comments that people give in spreadsheets. docs/class_files.md has the columns.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "classroom/roster/directory.hpp"

namespace spanlab::policy {

constexpr const char* days_late_title = "days late";
constexpr const char* comment_title = "comment";

struct MarkColumn {
  std::string title;
  std::optional<double> maximum;  ///< without one, its points are a bonus or a deduction, and may be left blank
};

/// Holds all that the files say of one student.
struct Marks {
  std::map<std::string, double> points;  ///< by the column's title
  std::optional<double> days_late;
  std::vector<std::string> comments;

  [[nodiscard]] bool empty() const { return points.empty() && !days_late && comments.empty(); }
};

/// Returns why a column of points cannot have this title, or "" if it can.
std::string objection_to_title(const std::string& title);

/// Returns the marks by the students' indices in the directory, and adds to `columns` those that only the files have.
/// Throws InputError with the file and the line, and with both if two disagree.
std::map<std::size_t, Marks> read_marks(const std::vector<std::string>& files, const roster::Directory& students,
                                        std::vector<MarkColumn>& columns);

/// Returns what the members of a group have, where those who have it agree.
Marks agreed_marks(std::span<const Marks* const> members);

/// Fills the blanks of `own`, and adds the comments that it lacks. Returns the titles of the columns that it changed.
std::vector<std::string> fill_blanks(Marks& own, const Marks& from);

}  // namespace spanlab::policy
