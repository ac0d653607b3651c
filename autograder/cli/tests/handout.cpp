#include "cli/tests/handout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "cli/tests/program.hpp"
#include "cli/tests/variant.hpp"

namespace spanlab::cli::testing {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view opening = "<!-- generated: ";
constexpr std::string_view closing = "<!-- end -->";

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

/// What `check` prints for a submission, as its author would see it in a checkout.
std::string sample_output(const fs::path& file, std::vector<std::string> arguments) {
  const Variant variant = read_variant(file);
  const Desk desk;
  desk.write(variant.task_id, variant.text);
  process::write_file(desk.path() / "spanlab", "");
  arguments.insert(arguments.begin(), variant.task_id);
  std::string output = desk.check(arguments).output;
  constexpr std::string_view from = " --from mine";
  for (std::size_t at = 0; (at = output.find(from, at)) != std::string::npos;) output.erase(at, from.size());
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
    const std::string libraries = fmt::format("\nLibraries that it may use: {}.\n", fmt::join(task.libraries, ", "));
    return bound_table("contract", task.contract) + (task.libraries.empty() ? "" : libraries);
  }
  throw std::runtime_error(fmt::format("a handout cannot generate `{}`", request));
}

void require_part(const std::string& handout, const std::string& request) {
  const std::string mark = fmt::format("{}{} -->", opening, request);
  if (handout.find(mark) == std::string::npos) throw std::runtime_error("the handout lacks " + mark);
}

}  // namespace

std::string refreshed_handout(const std::string& handout, const course::Assignment& assignment,
                              const fs::path& solutions) {
  require_part(handout, "tasks");
  for (const course::Task& task : assignment.tasks) {
    if (task.enabled) require_part(handout, "contract " + task.name);
  }
  std::string fresh;
  std::size_t done = 0;
  for (std::size_t mark = 0; (mark = handout.find(opening, done)) != std::string::npos;) {
    const std::size_t request = mark + opening.size();
    const std::size_t body = handout.find('\n', request) + 1;
    const std::size_t end = handout.find(closing, request);
    if (end == std::string::npos || end > handout.find(opening, request)) {
      throw std::runtime_error(fmt::format("each generated part of a handout must close with {}", closing));
    }
    // Markdown needs an empty line between a table and what surrounds it.
    fresh +=
        fmt::format("{}\n{}\n", handout.substr(done, body - done),
                    generated(handout.substr(request, handout.find(" -->", request) - request), assignment, solutions));
    done = end;
  }
  return fresh + handout.substr(done);
}

}  // namespace spanlab::cli::testing
