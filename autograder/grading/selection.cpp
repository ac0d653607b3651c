#include "grading/selection.hpp"

#include <fmt/core.h>

#include "run/build/kit.hpp"
#include "support/text.hpp"

namespace spanlab::pipeline {
namespace fs = std::filesystem;

course::Course Selection::load_course() const {
  if (!course_folder.empty()) return course::load_course(course_folder, ids);
  for (fs::path folder = fs::current_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (course::holds_course(folder)) return course::load_course(folder, ids);
  }
  return course::load_course(build::find_kit().share(), ids);
}

/// A folder that is not in the working folder may be the course's, as `solutions` is.
fs::path Selection::source_folder(const course::Course& course) const {
  if (from.empty()) return course.folder / "assignments";
  if (fs::is_directory(from)) return from;
  if (fs::is_directory(course.folder / from)) return course.folder / from;
  throw InputError(fmt::format("--from {}: there is no such folder. {}", from,
                               from == "solutions"
                                   ? "Only an instructor's copy has it. Leave --from out to use your own files"
                                   : "It must hold <assignment>/<task>.cuh"));
}

std::vector<emulated::Submission> Selection::submissions(const course::Course& course) const {
  const std::vector<course::Selected> tasks = course.select(ids);
  const fs::path sources = source_folder(course);
  std::vector<emulated::Submission> submissions;
  submissions.reserve(tasks.size());
  for (const course::Selected& task : tasks) submissions.push_back(emulated::read_submission(task, sources));
  return submissions;
}

std::string Selection::as_options() const {
  std::string command;
  if (!from.empty()) command += " --from " + shell_word(from);
  if (!course_folder.empty()) command += " --course " + shell_word(course_folder);
  if (seed != Selection{}.seed) command += fmt::format(" --seed {}", seed);
  return command;
}

}  // namespace spanlab::pipeline
