#include "course/course.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "support/encoding.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace spanlab::course {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> assignment_folders(const fs::path& course) {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(course / "assignments", ignored)) {
    if (fs::exists(entry.path() / "assignment.toml", ignored)) folders.push_back(entry.path());
  }
  return folders;
}

void require_known(const Course& course, const std::string& id) {
  std::vector<std::string> known;
  for (const Assignment& assignment : course.assignments) {
    known.push_back(assignment.name);
    if (!assignment.questions.empty()) known.push_back(answers_id(assignment));
    for (const Task& task : assignment.tasks) {
      if (task.enabled) known.push_back(task.id());
      if (!task.enabled && task.id() == id) {
        throw InputError(fmt::format("{} is switched off in {}", id, assignment.manifest().string()));
      }
    }
  }
  if (std::ranges::find(known, id) == known.end()) {
    throw InputError(fmt::format("there is no assignment or task `{}`. {}", id, suggestion(id, known)));
  }
}

}  // namespace

std::string plain_id(std::string_view id) {
  for (const std::string_view start : {"./", "assignments/"}) {
    if (id.starts_with(start)) id.remove_prefix(start.size());
  }
  for (const std::string_view end : {"/", ".cuh", ".toml"}) {
    if (id.ends_with(end)) id.remove_suffix(end.size());
  }
  return std::string(id);
}

std::vector<Selected> Course::select(const std::vector<std::string>& ids) const {
  std::vector<std::string> wanted;
  for (const std::string& id : ids) {
    wanted.push_back(plain_id(id));
    require_known(*this, wanted.back());
  }
  const auto is_wanted = [&](const std::string& id) { return std::ranges::find(wanted, id) != wanted.end(); };
  std::vector<Selected> selected;
  for (const Assignment& assignment : assignments) {
    for (const Task& task : assignment.tasks) {
      if (!task.enabled) continue;
      if (wanted.empty() || is_wanted(assignment.name) || is_wanted(task.id()))
        selected.push_back({&assignment, &task});
    }
  }
  const auto names_answers = [](const std::string& id) { return id.ends_with(fmt::format("/{}", answers_name)); };
  if (selected.empty() && std::ranges::none_of(wanted, names_answers)) {
    throw InputError("every task that was asked for is switched off in its manifest");
  }
  return selected;
}

Scope Course::scope(const std::vector<std::string>& ids) const {
  Scope scope{select(ids)};
  for (const Assignment& assignment : assignments) {
    const auto names_them = [&](const std::string& id) {
      return plain_id(id) == assignment.name || plain_id(id) == answers_id(assignment);
    };
    const bool is_asked = ids.empty() || std::ranges::any_of(ids, names_them);
    if (is_asked && !assignment.questions.empty()) scope.questions.push_back(&assignment);
  }
  return scope;
}

std::string answers_id(const Assignment& assignment) { return fmt::format("{}/{}", assignment.name, answers_name); }

bool holds_course(const fs::path& folder) { return !assignment_folders(folder).empty(); }

Course load_course(const fs::path& folder, const std::vector<std::string>& ids) {
  if (!holds_course(folder)) {
    throw InputError(fmt::format("{} is no course: it has no assignments/<name>/assignment.toml", folder.string()));
  }
  Course course{fs::canonical(folder)};
  for (const fs::path& path : assignment_folders(course.folder)) {
    const auto names_it = [&](const std::string& id) { return before(plain_id(id), "/") == path.filename().string(); };
    try {
      Assignment& assignment = course.assignments.emplace_back(load_assignment(path));
      const fs::path more_cases = course.folder / "solutions" / assignment.name / "grading";
      if (fs::is_directory(more_cases)) assignment.more_cases = more_cases;
      assignment.answer_key = read_text(more_cases.parent_path() / answers_file_name).value_or("");
    } catch (const InputError&) {
      if (ids.empty() || std::ranges::any_of(ids, names_it)) throw;
    }
  }
  std::ranges::sort(course.assignments, {}, [](const Assignment& a) { return std::tie(a.order, a.name); });
  return course;
}

}  // namespace spanlab::course
