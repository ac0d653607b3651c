#include "publish/handout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "grading/questions/questions.hpp"
#include "publish/leaks.hpp"
#include "publish/links.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

/// Returns "task.contract" for the line `[[task.contract]]`, and "" for a line that opens no table.
std::string_view table_opened_by(std::string_view line) {
  line = trimmed(before(line, "#"));
  if (!line.starts_with('[') || !line.ends_with(']') || mentions(line, ",")) return {};
  return trimmed(between(line, line.starts_with("[[") ? "[[" : "[", "]"));
}

bool is_chosen(const Part& part, const course::Task& task) { return std::ranges::count(part.tasks, &task) > 0; }

/// Returns the manifest with the other tasks disabled, and without the questions unless they are handed out.
std::string narrowed_manifest(std::string_view manifest, const Part& part) {
  std::string narrowed;
  std::string_view table;
  auto next_task = part.assignment->tasks.begin();
  bool disabling = false;
  for (const std::string_view line : lines_of(manifest)) {
    const std::string_view opened = table_opened_by(line);
    if (!opened.empty()) {
      table = opened;
      const bool opens_task = table == "task" && next_task != part.assignment->tasks.end();
      disabling = opens_task && !is_chosen(part, *next_task);
      if (opens_task) ++next_task;
    }
    if (!part.questions && before(table, ".") == "question") continue;
    if (disabling && trimmed(before(line, "=")) == "enabled") continue;
    narrowed.append(line).append(disabling && !opened.empty() ? "\nenabled = false\n" : "\n");
  }
  return narrowed;
}

std::string with_verdicts_withheld(std::string_view manifest) {
  std::string changed = "withhold_verdicts = true\n";
  for (const std::string_view line : lines_of(manifest)) {
    if (trimmed(before(line, "=")) != "withhold_verdicts") changed.append(line).append("\n");
  }
  return changed;
}

/// Reads the narrowed manifest back, since TOML has more ways to write a table than narrowed_manifest() knows.
void check_narrowed(const std::string& manifest, const Part& part) {
  const TempFolder scratch;
  const std::filesystem::path folder = scratch.path() / part.assignment->name;
  write_file(folder / "assignment.toml", manifest);
  const course::Assignment narrowed = course::load_assignment(folder);
  if (std::cmp_not_equal(std::ranges::count(narrowed.tasks, true, &course::Task::enabled), part.tasks.size())) {
    throw InputError(fmt::format("{}: to hand out some of its tasks, write each as a [[task]] table",
                                 part.assignment->manifest().string()));
  }
}

void add_part(Bundle& bundle, const Origin& origin, std::vector<std::string>& leaks, const Part& part,
              bool starter_code) {
  const course::Assignment& assignment = *part.assignment;
  const std::string prefix = "assignments/" + assignment.name + "/";
  course::Assignment chosen = assignment;
  for (std::size_t i = 0; i < chosen.tasks.size(); ++i) chosen.tasks[i].enabled = is_chosen(part, assignment.tasks[i]);
  add_assignment(bundle, origin, std::move(chosen), part.questions);
  std::string& manifest = bundle.at(prefix + "assignment.toml").bytes;
  manifest = narrowed_manifest(normalised_text(manifest), part);
  if (part.withholds_verdicts && part.questions) manifest = with_verdicts_withheld(manifest);
  check_narrowed(manifest, part);

  for (const course::Task* task : part.tasks) {
    const std::filesystem::path file = assignment.folder / task->file_name();
    const std::optional<std::string> text = read_text(file);
    if (!text) throw InputError(fmt::format("{} has no skeleton: there is no {}", task->id(), file.string()));
    if (const auto work = work_in_skeleton(*text, starter_code)) leaks.push_back(file.string() + ": " + *work);
    bundle[prefix + task->file_name()] = {*text};
  }
  if (part.questions) {
    const std::filesystem::path file = assignment.folder / "answers.toml";
    if (questions::has_answers(read_text(file).value_or(""))) {
      leaks.push_back(file.string() + ": it has answers in it");
    }
    // The sheet is written anew, so that no note in a comment reaches the students.
    bundle[prefix + "answers.toml"] = {questions::blank_sheet(assignment)};
  }
}

std::string readme_for(const Origin& origin, const std::vector<Part>& parts) {
  std::string rows;
  for (const Part& part : parts) {
    std::vector<std::string> work;
    work.reserve(part.tasks.size() + 1);
    for (const course::Task* task : part.tasks) work.push_back("`" + task->name + "`");
    if (part.questions) work.emplace_back("the questions in `answers.toml`");
    rows += fmt::format("| [{}](assignments/{}/README.md) | `{}` | {} |\n", part.assignment->title,
                        part.assignment->name, part.assignment->name, fmt::join(work, ", "));
  }
  const Part& first = parts.front();
  const std::string task = first.tasks.empty() ? "answers" : first.tasks.front()->name;
  return fmt::format(fmt::runtime(origin.template_text("README.md")), fmt::arg("rows", rows),
                     fmt::arg("assignment", first.assignment->name), fmt::arg("task", task),
                     fmt::arg("file", first.tasks.empty() ? "answers.toml" : task + ".cuh"));
}

void drop_dead_links(Bundle& bundle) {
  const auto present = [&bundle](const Target& target) {
    const auto inside = bundle.lower_bound(target.path + "/");
    return bundle.contains(target.path) || (inside != bundle.end() && inside->first.starts_with(target.path + "/"));
  };
  for (auto& [path, file] : bundle) {
    if (!path.ends_with(".md")) continue;
    file.bytes = with_links_rewritten(path, normalised_text(file.bytes), [&](const Link& link) {
      return std::string(present(link.target) ? link.source : link.label);
    });
  }
}

}  // namespace

std::vector<Part> parts_named(const course::Course& course, const std::vector<std::string>& ids) {
  const std::vector<course::Selected> tasks = course.select(ids);
  const std::vector<const course::Assignment*> asked = course.scope(ids).questions;
  std::vector<Part> parts;
  for (const course::Assignment& assignment : course.assignments) {
    Part part{.assignment = &assignment, .questions = std::ranges::count(asked, &assignment) > 0};
    for (const course::Selected& selected : tasks) {
      if (selected.assignment == &assignment) part.tasks.push_back(selected.task);
    }
    if (part.questions || !part.tasks.empty()) parts.push_back(std::move(part));
  }
  if (parts.empty()) throw InputError("there is nothing to hand out: every task is disabled");
  return parts;
}

Bundle make_handout(const Origin& origin, const std::vector<Part>& parts, bool starter_code) {
  Bundle bundle;
  std::vector<std::string> leaks;
  for (const Part& part : parts) add_part(bundle, origin, leaks, part, starter_code);
  add_grader(bundle, origin);
  add_lectures(bundle, origin);
  add_manual(bundle, origin, Readers::students);
  bundle["README.md"] = {readme_for(origin, parts)};
  drop_dead_links(bundle);

  if (leaks.empty()) leaks = quoted_references(bundle, origin.solutions);
  if (!leaks.empty()) {
    throw InputError(fmt::format(
        "the handout would give answers away, so nothing was written:\n  {}\nMove your work to solutions/ and restore "
        "these files. If students are meant to start from code in a skeleton, add --starter-code",
        fmt::join(leaks, "\n  ")));
  }
  return bundle;
}

}  // namespace spanlab::publish
