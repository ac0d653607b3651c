/// @file
/// A folder of assignments, and the tasks that a command line picks from it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "course/assignment.hpp"

namespace spanlab::course {

/// A task with its assignment. Both belong to a Course.
struct Selected {
  const Assignment* assignment = nullptr;
  const Task* task = nullptr;
};

/// What is being graded. It points into a Course.
struct Scope {
  std::vector<Selected> tasks;
  std::vector<const Assignment*> questions;
};

struct Course {
  std::filesystem::path folder;  ///< holds assignments/
  std::vector<Assignment> assignments;

  /// Returns the enabled tasks that the IDs name, each once, in the course's order. No IDs means all tasks, and
  /// `<assignment>/answers` names no task. Throws InputError for an unknown ID, and suggests the nearest one.
  [[nodiscard]] std::vector<Selected> select(const std::vector<std::string>& ids) const;
  /// Returns those tasks, and the questions of each assignment that is named as a whole or as `<assignment>/answers`.
  [[nodiscard]] Scope scope(const std::vector<std::string>& ids) const;
};

/// Removes what a shell's completion adds to an ID, as in `scan/` or `assignments/scan/blelloch.cuh`.
std::string plain_id(std::string_view id);

/// Returns the ID of an assignment's questions, such as "scan/answers".
std::string answers_id(const Assignment& assignment);

/// Returns whether the folder has an assignments/<name>/assignment.toml.
bool holds_course(const std::filesystem::path& folder);

/// Throws InputError. Given `ids`, it leaves out a malformed assignment that none of them names.
Course load_course(const std::filesystem::path& folder, const std::vector<std::string>& ids = {});

}  // namespace spanlab::course
