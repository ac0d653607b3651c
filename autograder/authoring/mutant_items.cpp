/// @file
/// The items that grade a reference with one fault put into it. One that passes shows a gap in the cases.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "authoring/solutions.hpp"
#include "grading/mutation/trial.hpp"
#include "report/finding.hpp"
#include "support/files.hpp"

namespace spanlab::authoring {
namespace {

constexpr const char* harmless_list = "harmless_mutants.txt";

struct NamedMutant {
  std::string name;  ///< "blelloch: drop __syncthreads(); (2)". With no line number, it outlives edits elsewhere
  mutation::Mutant mutant;
};

std::vector<NamedMutant> named_mutants(const emulated::Submission& reference) {
  std::vector<NamedMutant> mutants;
  std::map<std::string, unsigned> repeats;
  for (mutation::Mutant& mutant : mutation::mutants_of(reference.text.value_or(""))) {
    const std::string change = mutant.new_line.ends_with("{}") ? "drop " + mutant.old_line : mutant.new_line;
    const unsigned count = ++repeats[change];
    mutants.push_back(
        {fmt::format("{}: {}{}", reference.task->name, change, count > 1 ? fmt::format(" ({})", count) : ""),
         std::move(mutant)});
  }
  return mutants;
}

Outcome verify_mutant(const Context& context, const Subject& subject, const course::Task& task,
                      const NamedMutant& named) {
  const auto& [name, mutant] = named;
  const emulated::Submission reference = reference_of(subject, task);
  const std::string list = shortest_path(subject.solutions / harmless_list);
  const bool is_harmless = std::ranges::count(listed_in(list), name) > 0;
  const mutation::Fate fate = try_mutant(context.builder, reference, mutant, context.seed);

  Outcome outcome;
  MutantFate& told = outcome.mutant.emplace(MutantFate{mutant.line, std::string(description_of(mutant.change))});
  told.fate = is_harmless ? "harmless" : "survived";
  if (!fate.compiles) told.fate = "does_not_compile";
  if (fate.error) told.fate = name_of(fate.error->kind);
  outcome.remark = told.fate;
  if (fate.survived() && !is_harmless) {
    outcome.details = name + "\n";
    return outcome.fail(fmt::format(
        "The reference still passes {} on line {} of {}. Add a case that fails it. If the change is harmless, add "
        "this line to {}, under a comment that says why:",
        told.change, mutant.line, shortest_path(reference.file).string(), list));
  }
  if (!fate.error) return outcome;
  outcome.details = report::render_finding(task.file_name(), *fate.error, {});
  if (fate.error->kind == result::Kind::wrong_result) {
    told.history_names_line = names_the_fault(*fate.error, task.file_name(), mutant);
  }
  if (fate.error->kind == result::Kind::unsupported) return outcome.fail("The kit cannot decide whether it is right.");
  if (is_harmless) outcome.fail(fmt::format("{} calls it harmless, but it is caught. Remove it there.", list));
  return outcome;
}

Outcome verify_harmless_list(const Subject& subject) {
  std::vector<std::string> entries = listed_in(subject.solutions / harmless_list);
  Outcome outcome{.remark = fmt::format("{} listed", entries.size())};
  for (const course::Task& task : subject.assignment->tasks) {
    for (const NamedMutant& named : named_mutants(reference_of(subject, task))) std::erase(entries, named.name);
  }
  for (const std::string& entry : entries) outcome.fail(fmt::format("There is no mutant `{}`. Remove it.", entry));
  return outcome;
}

}  // namespace

std::vector<Item> mutant_items(const Subject& subject) {
  std::vector<Item> items;
  if (subject.is_whole && std::filesystem::exists(subject.solutions / harmless_list)) {
    items.push_back({subject.item_name("mutants", harmless_list),
                     [&subject](const Context&) { return verify_harmless_list(subject); }});
  }
  for (const course::Task* task : subject.tasks) {
    for (const NamedMutant& named : named_mutants(reference_of(subject, *task))) {
      items.push_back({subject.item_name("mutants", named.name),
                       [&subject, task, named](const Context& it) { return verify_mutant(it, subject, *task, named); },
                       {subject.item_name("cases"), subject.item_name("references", task->name)},
                       true});
    }
  }
  return items;
}

}  // namespace spanlab::authoring
