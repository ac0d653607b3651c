/// @file
/// Says which tasks are meant, of which course, and from whose files.
#pragma once

#include "run/emulated/task_program.hpp"

namespace spanlab::pipeline {

struct Selection {
  std::vector<std::string> ids;
  std::string course_folder;
  std::string from;
  std::uint64_t seed = 1;

  /// Loads the course that is named, else the one that the working folder is in, else the kit's own.
  [[nodiscard]] course::Course load_course() const;
  /// Returns the folder that `from` names, which holds a folder for each assignment.
  [[nodiscard]] std::filesystem::path source_folder(const course::Course& course) const;
  /// They point into `course`.
  [[nodiscard]] std::vector<emulated::Submission> submissions(const course::Course& course) const;
  /// Returns the options that select the same files again, each after a space.
  [[nodiscard]] std::string as_options() const;
};

}  // namespace spanlab::pipeline
