#include "cli/tests/handout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "course/libraries.hpp"
#include "support/text.hpp"
#include "testing/generated_parts.hpp"
#include "testing/program.hpp"
#include "testing/variant.hpp"

namespace spanlab::cli::testing {
namespace {

namespace fs = std::filesystem;

std::string task_table(const course::Assignment& assignment) {
  std::string table =
      "| task | level | hours | correct | contract | speed |\n"
      "| --- | --- | ---: | ---: | ---: | ---: |\n";
  for (const course::Task& task : assignment.tasks) {
    if (!task.enabled) continue;
    table += fmt::format("| [`{}`]({}) | {} | {:g} | {:g} | {:g} | {} |\n", task.name, task.file_name(),
                         task.core ? "core" : "extension", task.hours, task.points.correct, task.points.contract,
                         task.points.speed > 0 ? fmt::format("{:g}", task.points.speed) : "");
  }
  const auto scored = std::ranges::find_if(assignment.benches, [](const auto& it) { return it.scored.has_value(); });
  if (scored != assignment.benches.end()) {
    table += fmt::format("\nSpeed points rise evenly from none at {:g}% of the memory floor's speed to all at {:g}%.\n",
                         100 * scored->scored->none_at, 100 * scored->scored->full_at);
  }
  double question_points = 0;
  for (const course::Question& question : assignment.questions) question_points += question.points;
  if (!assignment.questions.empty()) {
    table +=
        fmt::format("\nThe {} questions in [`{}`]({}) earn {:g} points more. Predict first, then measure.\n",
                    assignment.questions.size(), course::answers_file_name, course::answers_file_name, question_points);
  }
  return table;
}

std::string bound_table(std::string_view heading, const std::vector<course::Bound>& bounds) {
  std::string table = fmt::format("| {} | if it is broken |\n| --- | --- |\n", heading);
  for (const course::Bound& bound : bounds) {
    const std::string& formula = bound.formula.text();
    table += fmt::format("| `{}`{} | {} |\n", formula, bound.text().substr(formula.size()), bound.why);
  }
  return table;
}

std::string library_sentences(const course::Task& task) {
  const auto in_words = [](const std::string& name) {
    return name == "cooperative_groups" ? "the `reduce` and the scans of cooperative groups" : "`" + name + "`";
  };
  std::vector<std::string> allowed;
  std::vector<std::string> forbidden;
  std::ranges::transform(task.libraries, std::back_inserter(allowed), in_words);
  for (const std::string& library : course::guarded_libraries()) {
    if (std::ranges::count(task.libraries, library) > 0) continue;
    const auto is_part = [&](const std::string& name) { return name.starts_with(library + "/"); };
    forbidden.push_back((std::ranges::any_of(task.libraries, is_part) ? "the rest of " : "") + in_words(library));
  }
  std::string text;
  if (!allowed.empty()) text += fmt::format("Allowed: {}.\n", fmt::join(allowed, ", "));
  if (!forbidden.empty()) text += fmt::format("Not allowed: {}.\n", fmt::join(forbidden, ", "));
  return text;
}

/// Returns what `check` prints for a submission, as its author would see it in a checkout.
std::string sample_output(const fs::path& file, std::vector<std::string> arguments) {
  const Variant variant = read_variant(file);
  const Desk desk;
  desk.write(variant.task_id, variant.text);
  write_file(desk.path() / "spanlab", "");
  arguments.insert(arguments.begin(), variant.task_id);
  std::string output = with_replaced(desk.check(arguments).output, {{" --from mine", ""}, {"mine/", "assignments/"}});
  // A line of a variant is nearly a line of a solution.
  for (const std::string_view line : lines_of(variant.text)) {
    if (!trimmed(line).empty())
      output = with_replaced(output, {{fmt::format("  {}\n", trimmed(line)), "  (your line)\n"}});
  }
  return fmt::format("```text\n$ ./spanlab check {}\n{}```\n", fmt::join(arguments, " "), output);
}

std::string generated(const std::string& request, const course::Assignment& assignment, const fs::path& solutions) {
  std::istringstream stream(request);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  if (request == "tasks") return task_table(assignment);
  if (words.size() >= 2 && words[0] == "output") {
    return sample_output(solutions / words[1], {words.begin() + 2, words.end()});
  }
  for (const course::Task& task : assignment.tasks) {
    if (request == "rules " + task.name) return bound_table("rule", task.rules);
    if (request != "contract " + task.name) continue;
    return bound_table("contract", task.contract) + "\n" + library_sentences(task);
  }
  throw std::runtime_error(fmt::format("a handout cannot generate `{}`", request));
}

void require_part(const std::string& handout, const std::string& request) {
  const std::string mark = fmt::format("{}{} -->", part_opening, request);
  if (handout.find(mark) == std::string::npos) throw std::runtime_error("the handout lacks " + mark);
}

}  // namespace

std::string refreshed_handout(const std::string& handout, const course::Assignment& assignment,
                              const fs::path& solutions) {
  require_part(handout, "tasks");
  for (const course::Task& task : assignment.tasks) {
    if (task.enabled) require_part(handout, "contract " + task.name);
  }
  return with_fresh_parts(handout,
                          [&](const std::string& request) { return generated(request, assignment, solutions); });
}

}  // namespace spanlab::cli::testing
