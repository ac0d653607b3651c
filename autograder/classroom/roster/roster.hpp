/// @file
/// Reads the class list, matches submissions to it, and fills it in for upload. docs/class_files.md has the rules.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classroom/intake/intake.hpp"
#include "classroom/roster/csv.hpp"

namespace spanlab::roster {

enum class Kind : std::uint8_t { canvas, moodle, plain };

struct Entry {
  std::string id;  ///< Canvas's ID, the number in Moodle's Identifier, or a plain list's id, with its leading zeros
  std::string name;
  std::vector<std::string> aliases;  ///< login, student number, e-mail address
  std::string group;
  std::size_t row = 0;  ///< in Roster::rows

  // Only a Moodle worksheet has the rest. Its times are on the clock that it shows.
  std::string stamp;  ///< when the work came in, as it is written there
  std::optional<std::chrono::local_seconds> submitted;
  bool late = false;                                   ///< the status says so
  std::optional<std::chrono::local_seconds> deadline;  ///< the student's extension, or else their due date
  bool is_deadline_unread = false;                     ///< they have one, but it cannot be read
};

struct Roster {
  Kind kind = Kind::plain;
  std::string description;  ///< "a Canvas gradebook"
  std::string file;
  std::vector<Entry> entries;
  std::vector<std::string> notes;     ///< for the instructor: rows that were skipped
  std::vector<std::string> warnings;  ///< what could not be read, and may change a grade
  bool shares_work = false;  ///< what one member hands in counts for their group. On Moodle the team hands it in
  std::vector<std::string> header;
  std::vector<Row> rows;  ///< all below the header, each as wide as it
};

/// Throws InputError, with the cause and the line.
Roster read_roster(const std::filesystem::path& file);

/// Reads another of the instructor's tables about students, as a roster with no entries. Its header must have a column
/// that identifies them. Throws InputError.
Roster read_table(const std::filesystem::path& file);

/// Returns the id in a row of such a table, as it was before a spreadsheet changed it. Throws InputError if it is lost.
std::string id_in(const Roster& table, const Row& row);

/// Gives the roster's students the groups of a table with an `id` and a `group`, in place of any that they had. Throws
/// InputError, with the line.
void read_groups(const std::filesystem::path& file, Roster& roster);

/// The numbers are indices into the roster's entries and into the students.
struct Matching {
  std::vector<std::vector<std::size_t>> entries_of;  ///< by student: one, several for a group, none if unknown
  std::vector<std::size_t> missing;                  ///< entries without a submission
  std::vector<std::size_t> unknown;                  ///< students who are not on the roster
  std::vector<std::string> notes;                    ///< matches that were not exact, or could not be made
  std::set<std::size_t> joined;  ///< entries that were given the submission of another member of their group
  std::vector<std::string> warnings;
};

/// Gives no entry to two students. Two students with one folder have handed in the same files. They may come from
/// different platforms.
Matching match(const Roster& roster, const std::vector<intake::Student>& students);

struct Column {
  std::string title;
  std::optional<std::size_t> index;  ///< in the header; nothing if the column is to be added
  std::string note;                  ///< why this one, if none was asked for
};

/// Picks the column for the grades. `asked` is `--column`: a title, a part of one, or Canvas's assignment id. If it is
/// empty, the tasks guide the choice. Throws InputError, so call it before grading.
Column choose_column(const Roster& roster, const std::string& asked, const std::vector<course::Selected>& tasks);

struct Mark {
  std::size_t entry = 0;
  std::optional<double> score;  ///< nothing if it needs review
  double max_score = 0;
  std::string comment;  ///< plain text
};

struct Upload {
  std::string csv;                       ///< the whole file
  std::vector<std::string> notes;        ///< for the instructor: scaling, and who was left without a grade
  std::map<std::size_t, double> grades;  ///< by entry, as the file has them
};

/// Fills in the marks. An entry without a mark, or without a score, keeps what the platform has for it.
Upload fill_in(const Roster& roster, const Column& column, const std::vector<Mark>& marks);

}  // namespace spanlab::roster
