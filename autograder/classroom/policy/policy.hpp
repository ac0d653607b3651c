/// @file
/// Applies the instructor's overrides, marks, late penalty and extensions. docs/class_files.md has the file's keys.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "classroom/policy/marks.hpp"
#include "result/result.hpp"

namespace spanlab::policy {

/// Times are local, as the platform shows them to the instructor.
using Time = std::chrono::local_seconds;

struct Override {
  std::string student;
  std::string item;  ///< a task or a question; empty for the total
  double points = 0;
  std::string reason;
  std::string place;  ///< "policy.toml:12"
};

/// With neither `days` nor `until`, any lateness is excused.
struct Extension {
  std::string student;
  std::optional<double> days;
  std::optional<Time> until;
  std::string reason;
  std::string place;
};

/// Percentages are of the points earned.
struct LatePenalty {
  std::optional<Time> due;
  std::optional<double> percent;          ///< flat
  std::optional<double> percent_per_day;  ///< for each day begun, where the time is known
  double max_percent = 100;
  double grace_minutes = 0;
};

/// The default changes no grade.
struct Policy {
  bool speed_from_prediction = false;  ///< where no GPU measured it; for the grader to act on before apply()
  LatePenalty late;
  std::vector<Extension> extensions;
  std::vector<Override> overrides;
  bool keeps_best_attempt = false;  ///< and not the latest; for the grader to act on too
  std::vector<MarkColumn> marks;
};

/// Names each thing that the policy does to grades, such as "an extension for 0071". A name leaves out the figures.
std::vector<std::string> rules_of(const Policy& policy);

/// Throws InputError, with the line and the expected form.
Policy read_policy(const std::filesystem::path& file);

struct StudentInfo {
  std::vector<std::string> names;  ///< all that the file may call them: ids, login, name
  bool marked_late = false;        ///< by the platform
  std::optional<Time> submitted;
  std::optional<Time> deadline;  ///< their own on the platform. It counts if it is later than the policy's
  Marks marks;
  bool awaits_marks = false;  ///< there is no total until each column with a maximum has a mark
};

/// Throws InputError if the policy names a student who is not exactly one of `students`, or an item that is
/// not among `items`. Give it everyone on the roster, and every task and question of the course.
void check_names(const Policy& policy, const std::vector<StudentInfo>& students, const std::vector<std::string>& items);

struct Item {
  std::string id;
  std::optional<double> score;  ///< nothing if it needs review
  double max_score = 0;
  bool overridden = false;
};

/// Describes an override that gives fewer points than the student would have without it.
struct Lowered {
  Override change;
  double earned = 0;
};

struct Grade {
  std::vector<Item> items;      ///< the result's tasks, then its answers, before any penalty
  std::optional<double> total;  ///< nothing while an item needs review, unless the total is overridden
  double max_total = 0;
  bool is_unmarked = false;        ///< a mark is lacking, and so there is no total
  bool late = false;               ///< after any extension
  bool overridden = false;         ///< the total, or any item
  bool is_set_whole = false;       ///< overrides decide the total, so it does not depend on any file
  double penalty = 0;              ///< points taken off
  std::vector<std::string> notes;  ///< each thing that the policy did, in a sentence fit for the student
  std::vector<Lowered> lowered;
};

/// Overrides items, adds the marks, and then takes the late penalty. An overridden total gets no penalty. If
/// `speed_counts`, speed points are part of the maximum even of a task that needs review.
Grade apply(const Policy& policy, const StudentInfo& student, const result::Result& result, bool speed_counts = false);

}  // namespace spanlab::policy
