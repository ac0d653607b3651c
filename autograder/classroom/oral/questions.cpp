#include "classroom/oral/questions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classroom/oral/small_call.hpp"
#include "grading/mutation/trial.hpp"

namespace spanlab::oral {
namespace {

using mutation::Change;
using mutation::Mutant;

constexpr std::size_t most_mutants_tried = 3;
constexpr std::size_t most_mutants_asked = 2;

/// Answers a question with an error, in the words of a report.
Question answered_by(const result::Finding& error, std::string text, std::vector<std::uint32_t> lines) {
  Question question{std::move(text), std::move(lines), fmt::format("The grader finds: {}.", error.message)};
  if (!error.case_name.empty()) question.answer += fmt::format(" The first case to show it is `{}`.", error.case_name);
  if (!error.advice.empty()) question.answer += " " + error.advice;
  for (const result::Location& at : error.locations)
    question.details.push_back(fmt::format("{}:{}  {}  {}", at.file, at.line, at.role, at.source));
  std::ranges::copy(error.details, std::back_inserter(question.details));
  return question;
}

std::vector<Question> ask_about_own_fault(const GradedFile& file) {
  const result::Finding* error = result::first_error(file.verdict.findings);
  if (error == nullptr || error->cause != result::Cause::code || error->kind == result::Kind::unsupported) return {};
  std::vector<std::uint32_t> lines;
  for (const result::Location& at : error->locations) {
    if (at.file == file.submission.task->file_name()) lines.push_back(at.line);
  }
  std::string what = "fails";
  if (!error->case_name.empty()) what = fmt::format("fails the case `{}`", error->case_name);
  if (error->kind == result::Kind::compile) what = "does not compile";
  if (error->kind == result::Kind::contract) what = "breaks the task's contract";
  if (error->kind == result::Kind::rule) what = "breaks a rule of the task";
  return {answered_by(*error, fmt::format("This code {}. Why, and how would you mend it?", what), lines)};
}

/// The lower it is, the more a change has to do with parallel work.
int rank_of(Change change) {
  switch (change) {
    case Change::drop_barrier:
    case Change::drop_fence:
    case Change::make_plain: return 0;
    case Change::drop_clear:
    case Change::swap_operands:
    case Change::shorten_loop:
    case Change::drop_one: return 1;
    case Change::move_boundary: return 2;
    case Change::drop_wait:
    case Change::drop_statement: break;
  }
  return 3;
}

/// Returns the mutants that are worth a compilation, the best first.
std::vector<Mutant> promising_mutants(const GradedFile& file, Draw& draw) {
  // Each mutant holds a copy of the file, and its changed line must fit on the sheet.
  constexpr std::size_t longest_file = 40'000;
  constexpr std::size_t longest_line = 120;
  const std::string source = file.submission.text.value_or("");
  if (source.size() > longest_file) return {};
  std::set<std::uint32_t> lines_run;
  for (const result::LineCosts& costs : file.verdict.by_line) {
    for (const result::LineCost& cost : costs.lines) lines_run.insert(cost.line);
  }
  std::vector<Mutant> mutants = mutation::mutants_of(source);
  std::erase_if(mutants, [](const Mutant& it) { return it.new_line.size() > longest_line; });
  draw.shuffle(mutants);
  // A line that no kernel ran is host code or is dead, and a change in dead code shows nothing.
  std::ranges::stable_sort(mutants, {}, [&](const Mutant& it) {
    const bool is_known_to_run = lines_run.contains(it.line) || it.old_line.starts_with("cudaMemset");
    return std::pair(!is_known_to_run, rank_of(it.change));
  });
  return mutants;
}

std::string question_about(const Mutant& mutant) {
  const bool is_dropped = mutant.change <= Change::drop_statement && mutant.new_line.ends_with("{}");
  if (is_dropped || mutant.change == Change::drop_barrier)
    return fmt::format("What goes wrong {} on line {}?", description_of(mutant.change), mutant.line);
  return fmt::format("What goes wrong if line {} becomes `{}`?", mutant.line, mutant.new_line);
}

/// A mutant that passes makes no question, since the cases cannot prove that it is right.
std::vector<Question> ask_about_mutants(const build::Builder& builder, const GradedFile& file, Draw& draw) {
  std::vector<Mutant> mutants = promising_mutants(file, draw);
  std::vector<Question> questions;
  for (std::size_t tried = 0; tried < most_mutants_tried && questions.size() < most_mutants_asked && !mutants.empty();
       ++tried) {
    const Mutant mutant = mutants.front();
    const std::optional<result::Finding> error = try_mutant(builder, file.submission, mutant, file.seed).error;
    const bool is_caught = error && error->kind != result::Kind::unsupported;
    if (is_caught) questions.push_back(answered_by(*error, question_about(mutant), {mutant.line}));
    std::erase_if(mutants, [&](const Mutant& it) { return it.line == mutant.line; });
    std::ranges::stable_partition(mutants, [&](const Mutant& it) { return it.change != mutant.change; });
  }
  return questions;
}

bool compiles(const GradedFile& file) {
  const result::Finding* error = result::first_error(file.verdict.findings);
  return error == nullptr || error->kind != result::Kind::compile;
}

/// Right answers come first, since only they can be mutated, and what does not compile comes last.
int rank_of(const GradedFile& file) {
  if (gave_right_answers(file.verdict)) return 0;
  return compiles(file) ? 1 : 2;
}

}  // namespace

std::vector<Part> choose_questions(const build::Builder& builder, std::vector<GradedFile> files, Draw draw) {
  draw.shuffle(files);
  std::ranges::stable_sort(files, {}, [](const GradedFile& file) { return rank_of(file); });
  files.resize(std::min(files.size(), most_tasks_on_a_sheet));
  std::vector<Part> parts;
  std::size_t wanted = questions_on_a_sheet;
  for (GradedFile& file : files) {
    if (wanted == 0) break;
    // One operator compiles fastest, and a broken contract is not what "goes wrong" asks about.
    course::Task task = *file.submission.task;
    task.operators.resize(std::min<std::size_t>(task.operators.size(), 1));
    task.contract.clear();
    file.submission.task = &task;

    Part part{task.id(), file.submission.text.value_or(""), "", ask_about_own_fault(file)};
    if (&file == &files.front() && gave_right_answers(file.verdict))
      std::ranges::move(ask_about_mutants(builder, file, draw), std::back_inserter(part.questions));
    if (part.questions.size() < wanted && compiles(file)) {
      SmallCall call = ask_about_a_small_call(builder, file.submission, draw);
      if (!call.questions.empty()) part.call = call.description;
      std::ranges::move(call.questions, std::back_inserter(part.questions));
    }
    part.questions.resize(std::min(part.questions.size(), wanted));
    wanted -= part.questions.size();
    if (!part.questions.empty()) parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace spanlab::oral
