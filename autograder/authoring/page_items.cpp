/// @file
/// The items about what students read: the questions, the handout and the blank sheet.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "authoring/solutions.hpp"
#include "course/material/generated_parts.hpp"
#include "course/material/readme.hpp"
#include "grading/questions/questions.hpp"
#include "report/terminal.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace spanlab::authoring {
namespace {

namespace fs = std::filesystem;

/// An answer on an earlier sheet must never be graded against a new question of the same name, or out of other points.
void compare_with_earlier_questions(const course::Assignment& assignment, Outcome& outcome) {
  double difference = 0;
  for (const course::Question& question : assignment.questions) difference += question.points;
  for (const course::Question& earlier : assignment.earlier_questions) {
    difference -= earlier.points;
    if (std::ranges::count(assignment.questions, earlier.name, &course::Question::name) == 0) continue;
    outcome.fail(fmt::format("`{}` is also the name of an earlier question. Give it a new one.", earlier.name));
  }
  constexpr double rounding = 1e-9;
  if (!assignment.earlier_questions.empty() && std::abs(difference) > rounding) {
    outcome.fail(fmt::format("The points of the earlier questions differ by {:g} from these.", std::abs(difference)));
  }
}

Outcome verify_questions(const Context& context, const Subject& subject) {
  const course::Assignment& assignment = *subject.assignment;
  Outcome outcome;
  if (assignment.questions.empty())
    return outcome.note("It asks no questions. A [[question]] in the manifest adds one.");
  outcome.remark = fmt::format("{} answered", assignment.questions.size());
  compare_with_earlier_questions(assignment, outcome);
  const std::string key = shortest_path(subject.solutions / course::answers_file_name);
  if (assignment.answer_key.empty()) return outcome.fail(fmt::format("Write the right answers in {}.", key));
  std::vector<emulated::Submission> references;
  for (const course::Selected& task : questions::tasks_behind(assignment)) {
    references.push_back(reference_of(subject, *task.task));
  }
  const result::Result result{
      .answers = questions::grade(context.builder, assignment, assignment.answer_key, references, context.seed)};
  if (&questions::asked_in(assignment, assignment.answer_key) != &assignment.questions) {
    outcome.fail(fmt::format("{} answers only the earlier questions.", key));
  }
  if (result.status() != result::Status::passed) outcome.fail(fmt::format("Every answer in {} must be right.", key));
  outcome.details = report::render_summary(result, {});
  return outcome;
}

/// Returns what `check` prints for a solution in a student's copy, which has the launcher and no cases of the
/// instructor's own.
std::string sample_output(const Context& context, const material::Sample& sample) {
  const material::Variant variant = material::read_variant(sample.file);
  const TempFolder copy;
  fs::create_directory_symlink(context.course.folder / "assignments", copy.path() / "assignments");
  write_file(copy.path() / "mine" / (variant.task_id + ".cuh"), variant.text);
  write_file(copy.path() / "spanlab", "");
  std::vector<std::string> arguments = sample.arguments;
  arguments.insert(arguments.begin(), variant.task_id);
  const std::string command = fmt::format("$ ./spanlab check {}", fmt::join(arguments, " "));
  arguments.insert(arguments.end(), {"--from", "mine"});
  std::string output =
      with_replaced(run_check(context, arguments, copy.path()), {{" --from mine", ""}, {"mine/", "assignments/"}});
  // A line of a variant is nearly a line of a solution.
  for (const std::string_view line : lines_of(variant.text)) {
    if (trimmed(line).empty()) continue;
    output = with_replaced(output, {{fmt::format("  {}\n", trimmed(line)), "  (your line)\n"}});
  }
  return fmt::format("```text\n{}\n{}```\n", command, output);
}

/// Fails the outcome unless the file holds `fresh`, or else writes it if that was asked for.
void keep_fresh(const Context& context, const fs::path& file, const std::string& fresh, Outcome& outcome) {
  const std::optional<std::string> text = read_text(file);
  outcome.remark = text == fresh ? "up to date" : "written anew";
  if (text == fresh) return;
  if (context.refresh) {
    const bool has_returns = text && mentions(read_file(file), "\r\n");
    const fs::path target = fs::weakly_canonical(file);
    replace_file(target, has_returns ? with_replaced(fresh, {{"\n", "\r\n"}}) : fresh, target.parent_path());
    return;
  }
  outcome.fail(fmt::format("{} is {}. Add --refresh to write it.", shortest_path(file).string(),
                           text ? "out of date" : "missing"));
  if (!text) return;
  const std::vector<std::string_view> old_lines = lines_of(*text);
  const std::vector<std::string_view> new_lines = lines_of(fresh);
  const auto [old_line, new_line] = std::ranges::mismatch(old_lines, new_lines);
  if (old_line == old_lines.end() || new_line == new_lines.end() || old_line->empty() || new_line->empty()) return;
  outcome.details =
      fmt::format("line {} is:\n  {}\nand would be:\n  {}\n", old_line - old_lines.begin() + 1, *old_line, *new_line);
}

void note_what_readme_lacks(const std::string& readme, const course::Assignment& assignment, Outcome& outcome) {
  std::set<std::string> parts{"tasks"};
  std::set<std::string> measures;
  for (const course::Task& task : assignment.tasks) {
    if (task.enabled) parts.insert("contract " + task.name);
    for (const std::vector<course::Bound>* bounds : {&task.contract, &task.rules}) {
      for (const course::Bound& bound : *bounds) {
        for (const std::string& name : bound.formula.variables()) measures.insert("`" + name + "`");
      }
    }
  }
  const std::string prose = material::with_fresh_parts(readme, [&](const std::string& request) {
    parts.erase(request);
    return "";
  });
  for (const std::string& part : parts) {
    outcome.note(
        fmt::format("It lacks the lines `{}{} -->` and `{}`.", material::part_opening, part, material::part_closing));
  }
  std::erase_if(measures, [&](const std::string& name) { return mentions(prose, name); });
  if (measures.empty()) return;
  outcome.note(fmt::format("Its text does not explain {}, which its bounds use.",
                           listed(std::vector(measures.begin(), measures.end()))));
}

Outcome verify_readme(const Context& context, const Subject& subject) {
  const fs::path file = subject.assignment->folder / "README.md";
  const std::optional<std::string> readme = read_text(file);
  Outcome outcome;
  if (!readme) {
    return outcome.note(
        fmt::format("There is no {}, so students get only the skeletons.", shortest_path(file).string()));
  }
  const auto run = [&](const material::Sample& sample) { return sample_output(context, sample); };
  keep_fresh(context, file, material::fresh_readme(*readme, *subject.assignment, subject.solutions, run), outcome);
  note_what_readme_lacks(*readme, *subject.assignment, outcome);
  return outcome;
}

Outcome verify_sheet(const Context& context, const course::Assignment& assignment) {
  const fs::path file = assignment.folder / course::answers_file_name;
  Outcome outcome;
  if (questions::has_answers(read_text(file).value_or(""))) {
    return outcome.fail(fmt::format("{} has answers in it, so it was left alone. They belong in solutions/{}/.",
                                    shortest_path(file).string(), assignment.name));
  }
  keep_fresh(context, file, questions::blank_sheet(assignment), outcome);
  return outcome;
}

}  // namespace

std::vector<Item> question_items(const Subject& subject) {
  if (!subject.is_whole && !subject.has_questions) return {};
  return {{subject.item_name("questions"),
           [&subject](const Context& it) { return verify_questions(it, subject); },
           {subject.item_name("cases")}}};
}

std::vector<Item> handout_items(const Subject& subject) {
  std::vector<Item> items;
  if (subject.is_whole) {
    items.push_back({subject.item_name("handouts", "README.md"),
                     [&subject](const Context& it) { return verify_readme(it, subject); }});
  }
  if (subject.has_questions) {
    items.push_back({subject.item_name("handouts", course::answers_file_name),
                     [&subject](const Context& it) { return verify_sheet(it, *subject.assignment); }});
  }
  return items;
}

}  // namespace spanlab::authoring
