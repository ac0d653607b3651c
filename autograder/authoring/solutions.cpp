#include "authoring/solutions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::authoring {

std::vector<RightSolution> right_solutions(const Subject& subject) {
  const std::vector<course::Task>& tasks = subject.assignment->tasks;
  std::vector<RightSolution> solutions;
  const auto add = [&](const std::filesystem::path& file, std::string_view part) {
    try {
      material::Variant variant = material::read_variant(file);
      const auto task = std::ranges::find(tasks, variant.task_id, &course::Task::id);
      if (!variant.is_right() || task == tasks.end() || !task->enabled) return;
      const std::string name = file.stem();
      solutions.push_back({name, &*task, std::move(variant.text), subject.item_name(part, name)});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its own item reports it
    }
  };
  for (const course::Task& task : tasks) add(subject.solutions / task.file_name(), "references");
  for (const std::filesystem::path& file : material::variant_files(subject.solutions)) add(file, "variants");
  return solutions;
}

emulated::Submission reference_of(const Subject& subject, const course::Task& task) {
  return emulated::read_submission({subject.assignment, &task}, subject.solutions.parent_path());
}

std::vector<std::string> listed_in(const std::filesystem::path& file) {
  const std::string text = read_text(file).value_or("");
  std::vector<std::string> entries;
  for (const std::string_view line : lines_of(text)) {
    if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) entries.emplace_back(trimmed(line));
  }
  return entries;
}

std::string run_check(const Context& context, std::vector<std::string> arguments, const std::filesystem::path& folder) {
  constexpr int bad_input = 2;
  arguments.insert(arguments.begin(), {"check", "--gpu", "off", "--jobs", std::to_string(context.jobs)});
  const process::Exit exit =
      process::run({.program = context.builder.kit().prefix / "bin/spanlab",
                    .arguments = std::move(arguments),
                    .folder = folder,
                    .environment = {"SPANLAB_CACHE=" + context.builder.cache().folder().string()},
                    .inherit_environment = true,
                    .limits = process::limits::none});
  process::require_undisturbed(exit, "spanlab check");
  if (exit.cause == process::Exit::Cause::signalled) {
    throw InputError(
        fmt::format("`spanlab check` {}. Look for a fault in the code of grading/, such as an index that "
                    "is out of range when n is 0",
                    process::describe(exit)));
  }
  if (!exit.output.empty()) return exit.output;
  const std::string complaint(trimmed(with_replaced(exit.errors, {{"spanlab: ", ""}})));
  if (exit.code == bad_input) throw InputError(complaint);
  throw std::runtime_error(complaint);
}

}  // namespace spanlab::authoring
