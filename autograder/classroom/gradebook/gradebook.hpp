/// @file
/// Holds a class's grades. It keeps a few lines for each student and none of their results, so it stays small.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classroom/policy/policy.hpp"
#include "classroom/store/update.hpp"
#include "grading/conclusion.hpp"

namespace spanlab::gradebook {

/// `grade` writes these in its folder, besides the store and the sources.
namespace files {
constexpr const char* grades = "grades.csv";
constexpr const char* upload = "upload.csv";
constexpr const char* class_page = "index.html";
constexpr const char* feedback = "feedback.zip";
constexpr const char* log = "grade.log";
constexpr const char* results = "results";
constexpr const char* reports = "reports";
constexpr const char* other_files = "other-files";
constexpr const char* similar = "similar";
constexpr const char* marks = "marks.csv";

/// These return a path relative to that folder.
std::string result_of(const std::string& submission_id);
std::string report_of(const std::string& submission_id);
std::string other_file_of(const std::string& submission_id, const intake::OtherFile& file);
}  // namespace files

/// Holds one person's score for a task, or for all of an assignment's questions.
struct Cell {
  std::optional<double> score;  ///< nothing if it needs review
  double max_score = 0;
  result::Status status = result::Status::not_attempted;
  bool overridden = false;
  std::string anchor;  ///< of its section in the report
};

/// A person is one row of the gradebook. The members of a group have a row each, and share one submission.
struct Person {
  std::string id;
  std::string name;
  std::string submission;            ///< the id of what they handed in; empty if they are missing
  std::optional<std::size_t> entry;  ///< in the roster; nothing if they are unknown, or there is none
  std::string group;
  bool has_joined = false;  ///< another member of their group handed the work in
  policy::StudentInfo info;

  std::string attempt;  ///< the hash of the one that counts
  std::uint64_t seed = 0;
  policy::Grade grade;
  std::optional<double> uploaded;  ///< on the platform's scale, if upload.csv has a grade for them
  std::vector<Cell> cells;         ///< one for each of the columns
  std::string comment;             ///< a few lines of plain text
  std::vector<intake::OtherFile> other_files;

  /// Returns "Student One (311)", or only the id if the name adds nothing.
  [[nodiscard]] std::string label() const;
  /// Someone who handed in nothing may be excused, or missing only from this download. So they get a grade only if
  /// overrides decide all of it.
  [[nodiscard]] bool gets_a_grade() const { return !submission.empty() || grade.is_set_whole; }
};

/// Names an item that the kit could not decide, and that no override settles.
struct Review {
  std::size_t person = 0;
  std::string item;
  std::string why;
  result::Cause cause = result::Cause::kit;
};

/// Holds the first error in one task of one submission.
struct Fault {
  std::size_t person = 0;
  std::string task;
  std::string kind;  ///< "race", or "contract: work <= 4 * n"
  std::string message;
};

/// Holds the geometric mean of a passed task's times, on each input at its largest size.
struct Speed {
  std::size_t person = 0;
  std::string task;
  std::string basis;  ///< "measured on NVIDIA H100", "predicted for h100". Only times on one basis compare
  double us = 0;
  std::optional<double> of_floor;
};

/// Says which file was chosen for someone, or what the policy did to their grade.
struct Remark {
  std::size_t person = 0;
  std::string text;
};

/// Says how someone's grade differs from the last run's. It is the uploaded grade if both runs had one, or the total.
struct Change {
  std::string id;
  std::string label;
  std::optional<double> from;  ///< nothing for no grade
  std::optional<double> to;
  std::string why;
};

/// Lists files of one task that are more alike than honest work usually is. It changes no grade.
struct Similar {
  std::string item;
  std::vector<std::size_t> people;
  std::vector<std::string> others;  ///< "the reference", or an earlier term's folder and a student in it
  double share = 1;                 ///< how much of the shorter file the other has
  std::string page;                 ///< shows two of them side by side
};

/// Sums up one column, over those who handed something in.
struct Tally {
  std::array<std::size_t, 4> by_status{};  ///< in the order of result::Status
  double mean = 0;                         ///< of those that have a score
  double max_score = 0;
};

struct Gradebook {
  std::filesystem::path out;
  std::filesystem::path course_folder;
  std::string subject;  ///< the IDs, as they would be typed: "scan histogram/tuned"
  std::string source;   ///< "a Canvas bulk download"
  std::string roster;   ///< "a Canvas gradebook"; empty if there is none
  pipeline::Settings run;
  std::size_t graded = 0;  ///< different files, in this run
  std::size_t reused = 0;

  std::vector<std::string> columns;  ///< the ids of the tasks, and of each assignment's answers
  std::vector<policy::MarkColumn> mark_columns;
  std::vector<Person> people;
  std::vector<Review> reviews;
  std::vector<Fault> faults;
  std::vector<Speed> speeds;
  std::vector<Remark> remarks;
  std::vector<Similar> similar;                ///< the closest first
  std::optional<std::vector<Change>> changes;  ///< nothing if there is no earlier run to compare with

  std::set<std::string> sandboxes;
  std::map<std::string, std::size_t> gpus;  ///< how many files each model timed
  std::vector<std::string> warnings;        ///< what could make the grades wrong or unfair
  std::vector<std::string> notes;

  /// These four return indices into `people`.
  [[nodiscard]] std::vector<std::size_t> missing() const;
  [[nodiscard]] std::vector<std::size_t> unknown() const;
  [[nodiscard]] std::vector<std::size_t> late() const;
  [[nodiscard]] std::vector<std::size_t> unmarked() const;

  /// Checks whether the machine failed on something that no override settles. If so, nothing may be uploaded.
  [[nodiscard]] bool has_open_fault() const;
  /// Returns the totals of those who handed something in and need no review, in rising order.
  [[nodiscard]] std::vector<double> totals() const;
  [[nodiscard]] std::optional<double> median() const;
  [[nodiscard]] double max_total() const;
  [[nodiscard]] Tally tally(std::size_t column) const;
  /// Names the seed, the kit, the compiler, the sandbox and the GPU.
  [[nodiscard]] std::string conditions() const;
  /// Returns the command that grades one submission again, exactly as it was graded.
  [[nodiscard]] std::string replay(const std::string& submission_id, const std::string& seed) const;

  /// Gives a person the grade that the policy made of the result, and lists their items that need review.
  void enter_grade(std::size_t person, policy::Grade grade, const result::Result& result);
  /// Notes the faults, times and choices of a submission, under the first of its people.
  void add_submission(std::size_t person, const intake::Student& student, const pipeline::Conclusion& scored);
};

/// Writes at most two decimals, and does not group the digits.
std::string points_text(double points);
/// Does the same, or returns `needs_review`.
std::string points_text(const std::optional<double>& points);

/// Returns the person's points in a column of marks, or nothing if it is blank.
std::optional<double> mark_of(const Person& person, const policy::MarkColumn& column);
/// Returns a line for each of the person's marks and comments.
std::vector<std::string> mark_lines(const Person& person, const std::vector<policy::MarkColumn>& columns);

/// Returns "from 10 to 6", or "from no grade to 6".
std::string from_and_to(const Change& change);

/// Returns the student's notes, and says which file was taken and why if neither its name nor the result shows that.
std::vector<std::string> intake_notes(const intake::Student& student);

}  // namespace spanlab::gradebook
