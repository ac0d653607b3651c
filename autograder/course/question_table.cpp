#include "course/question_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "observers/counts.hpp"
#include "support/suggest.hpp"

namespace spanlab::course {
namespace {

using Kind = Question::Kind;

/// A count is never estimated, so its size must be one that the emulator runs quickly.
constexpr std::uint64_t largest_counted = std::uint64_t{1} << 20;
constexpr double default_tolerance = 0.1;
constexpr std::uint64_t earlier_questions_format = 1;
constexpr std::size_t most_choices = 8;

void require_one_of(const TableReader& table, std::string_view key, const std::string& name,
                    const std::vector<std::string>& known) {
  if (std::ranges::find(known, name) != known.end()) return;
  table.fail(key, fmt::format("`{}` cannot be `{}`. {}", key, name, suggestion(name, known)));
}

Kind read_kind(const TableReader& table) {
  const std::vector<std::string> names = {"count", "growth", "binds", "fastest", "choice"};
  const std::string name = table.text("kind");
  require_one_of(table, "kind", name, names);
  return static_cast<Kind>(std::ranges::find(names, name) - names.begin());
}

std::string read_name(const TableReader& table) {
  std::string name = table.text("name");
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    table.fail("name", fmt::format("`{}` must be a name of small letters, digits and _", name));
  }
  if (name == "format" || name == answers_name) table.fail("name", fmt::format("`{}` is taken by the kit", name));
  return name;
}

std::vector<std::string> read_tasks(const TableReader& table, Kind kind, const std::vector<Task>& tasks) {
  const std::string_view key = kind == Kind::fastest ? "tasks" : "task";
  std::vector<std::string> names = kind == Kind::fastest ? table.texts(key) : std::vector{table.text(key)};
  if (kind == Kind::fastest && names.size() < 2) table.fail(key, "`tasks` must list two or more to choose from");
  std::vector<std::string> known;
  std::ranges::transform(tasks, std::back_inserter(known), &Task::name);
  for (const std::string& name : names) require_one_of(table, key, name, known);
  return names;
}

std::string read_measure(const TableReader& table, std::span<const observers::Measure> measures) {
  std::vector<std::string> known;
  for (const observers::Measure& measure : measures) known.emplace_back(measure.name);
  std::string name = table.text("measure");
  if (std::ranges::count(known, name) == 0) {
    table.fail("measure", fmt::format("`measure` cannot be `{}`. {} docs/measures.md explains them all.", name,
                                      suggestion(name, known)));
  }
  return name;
}

void read_choices(const TableReader& table, Question& question) {
  table.allow_only({"name", "kind", "text", "hint", "points", "choices"});
  question.choices = table.texts("choices");
  if (question.choices.size() < 2 || question.choices.size() > most_choices) {
    table.fail("choices", fmt::format("`choices` must list from 2 to {} statements", most_choices));
  }
}

/// A given kernel has one right count, so the default is no tolerance.
void read_given_kernel(const TableReader& table, Question& question) {
  table.allow_only({"name", "kind", "text", "hint", "points", "kernel", "measure", "n", "tolerance"});
  question.kernel = table.text("kernel");
  if (question.kernel.empty()) table.fail("kernel", fmt::format("`kernel` must name one in {}", given_program_name));
  question.measure = read_measure(table, observers::plain_measures());
  question.n = table.whole_number("n");
  question.tolerance = table.number("tolerance", 0);
}

void read_tasks_and_case(const TableReader& table, const std::vector<Task>& tasks, Question& question) {
  table.allow_only({"name", "kind", "text", "hint", "points", "task", "tasks", "measure", "input", "operator", "n",
                    "parameters", "profile", "tolerance"});
  question.tasks = read_tasks(table, question.kind, tasks);
  if (question.kind == Kind::count || question.kind == Kind::growth) {
    question.measure = read_measure(table, observers::measures());
  }
  question.input = table.text("input");
  const Task& task = *std::ranges::find(tasks, question.tasks.front(), &Task::name);
  question.op = task.operators.empty() ? table.text("operator", "") : table.text("operator");
  if (question.kind != Kind::fastest && !question.op.empty()) {
    require_one_of(table, "operator", question.op, task.operators);
  }
  question.n = table.whole_number("n");
  if (question.kind == Kind::count && question.n > largest_counted) {
    table.fail("n", "a count is taken on the emulator, so `n` can be at most 2^20");
  }
  question.parameters = table.named_whole_numbers("parameters");
  question.dimensions = task.dimensions;
  question.profile = table.text("profile", "h100");
  question.tolerance = table.number("tolerance", default_tolerance);
}

Question read_question(const TableReader& table, const std::vector<Task>& tasks) {
  table.allow_only({"name", "kind", "text", "hint", "points", "task", "tasks", "measure", "input", "operator", "n",
                    "parameters", "profile", "tolerance", "kernel", "choices"});
  Question question{read_name(table), read_kind(table), table.text("text"), table.text("hint", ""),
                    table.number("points")};
  if (question.kind == Kind::choice) {
    read_choices(table, question);
  } else if (question.kind == Kind::count && table.has("kernel")) {
    read_given_kernel(table, question);
  } else {
    read_tasks_and_case(table, tasks, question);
  }
  return question;
}

}  // namespace

std::vector<Question> read_questions(const TableReader& manifest, const std::vector<Task>& tasks) {
  std::vector<Question> questions;
  for (const TableReader& table : manifest.tables("question")) {
    Question question = read_question(table, tasks);
    if (std::ranges::find(questions, question.name, &Question::name) != questions.end()) {
      table.fail("name", fmt::format("there is already a question `{}`", question.name));
    }
    const auto is_needed_but_off = [&](const Task& task) { return !task.enabled && question.is_about(task.name); };
    if (std::ranges::none_of(tasks, is_needed_but_off)) questions.push_back(std::move(question));
  }
  return questions;
}

std::vector<Question> read_earlier_questions(const Assignment& assignment) {
  const std::filesystem::path file = assignment.folder / earlier_questions_name;
  if (!std::filesystem::exists(file)) return {};
  const TableReader top(file);
  if (top.whole_number("format") != earlier_questions_format) {
    top.fail("format", fmt::format("this kit reads earlier questions of format {}", earlier_questions_format));
  }
  top.allow_only({"format", "question"});
  return read_questions(top, assignment.tasks);
}

}  // namespace spanlab::course
