#include "grading/questions/questions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "grading/questions/sheet.hpp"
#include "grading/questions/truth.hpp"
#include "grading/questions/typed.hpp"
#include "model/predict.hpp"
#include "support/format.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace spanlab::questions {
namespace {

using course::Question;
using result::Status;
using Kind = Question::Kind;

std::vector<std::string> choices_of(const Question& question) {
  if (question.kind == Kind::fastest) return question.tasks;
  if (question.kind == Kind::choice) return letters(question.choices.size());
  return {model::term_names().begin(), model::term_names().end()};
}

std::string expected_form(const Question& question) {
  if (question.kind == Kind::count) {
    const std::string slack = fmt::format("within {:g}%", 100 * question.tolerance);
    std::vector<std::string> sizes = question.dimensions;
    sizes.emplace_back("n");
    return fmt::format("a number such as 1,024 or 2^10, or a formula in {}; {}", listed(sizes),
                       question.tolerance > 0 ? slack : "it must be exact");
  }
  if (question.kind == Kind::growth) {
    return question.dimensions.empty() ? "one of O(1), O(log n), O(n), O(n log n)"
                                       : "one of O(1), O(log n), O(n), O(n^2), O(n^3), where all sides equal n";
  }
  return fmt::format("one of {}", fmt::join(choices_of(question), ", "));
}

std::string complaint(const SheetLine& line, std::string_view fault, std::string_view form) {
  return fmt::format("{}:{}: {}. Expected {}.", course::answers_file_name, line.number, fault, form);
}

struct ParsedAnswer {
  double count = 0;
  std::string name;
};

/// Replaces the lectures' other words for the model's terms with the model's own.
std::string with_kit_terms(std::string_view text) {
  return with_replaced(text, {{"bandwidth", "traffic"},
                              {"cache line", "address"},
                              {"line", "address"},
                              {"contention", "hottest"},
                              {"and shuffles", ""},
                              {"shuffles", "shared"},
                              {"overhead", ""},
                              {"cost", ""}});
}

/// Turns "b) It has long legs" into "b", if those are the words of choice b.
std::string_view without_copied_words(std::string_view value, const Question& question) {
  const std::size_t end = value.find_first_of(").:");
  if (end == std::string_view::npos) return value;
  const std::optional<std::string> letter = typed_choice(in_small_letters(value.substr(0, end)), choices_of(question));
  if (!letter) return value;
  const std::string& words = question.choices.at(static_cast<std::size_t>(letter->front() - 'a'));
  return typed_choice(value.substr(end + 1), {words}) ? value.substr(0, end) : value;
}

std::optional<ParsedAnswer> parse_answer(std::string_view value, const Question& question) {
  if (question.kind == Kind::count) {
    const grading::Spec spec{.n = question.n, .parameters = question.parameters};
    grading::Numbers dimensions;
    for (const std::string& name : question.dimensions) dimensions[name] = spec.dimension(name);
    const std::optional<double> count =
        typed_count(with_dimensions_filled_in(value, dimensions), static_cast<double>(question.n));
    return count ? std::optional(ParsedAnswer{*count}) : std::nullopt;
  }
  if (question.kind == Kind::choice) value = without_copied_words(value, question);
  // A task may come with its assignment, but `a/b` is two choices.
  std::string name = in_small_letters(question.kind == Kind::choice ? value : value.substr(value.rfind('/') + 1));
  if (question.kind == Kind::binds) name = with_kit_terms(name);
  const auto meant = question.kind == Kind::growth ? typed_growth(value) : typed_choice(name, choices_of(question));
  return meant ? std::optional(ParsedAnswer{.name = *meant}) : std::nullopt;
}

/// Returns what is wrong with the answer, or nothing if it is right.
std::string mistake_in(const ParsedAnswer& parsed, const Truth& truth, const Question& question) {
  if (question.kind != Kind::count) return std::ranges::count(truth.names, parsed.name) > 0 ? "" : "not right";
  constexpr double rounding = 0.5;  // a formula with a logarithm in it may miss a whole number by a little
  if (std::abs(parsed.count - truth.count) <= question.tolerance * truth.count ||
      std::abs(parsed.count - truth.count) < rounding) {
    return "";
  }
  return fmt::format("{} is too {}{}", readable(parsed.count), parsed.count < truth.count ? "low" : "high",
                     question.kernel.empty() ? " for your code" : "");
}

/// Returns why the line cannot be read as an answer to the question, or nothing if it can.
std::string complaint_about(const SheetLine& line, const Question& question) {
  if (line.fault.empty() && parse_answer(line.value, question)) return "";
  return complaint(line, line.fault.empty() ? fmt::format("cannot read `{}`", line.value) : line.fault,
                   fmt::format("{} = \"...\", with {}", question.name, expected_form(question)));
}

template <class FindTruth>
void judge_answer(const Question& question, const SheetLine& line, FindTruth find, result::Answer& answer) {
  answer.given = line.value;
  answer.status = Status::failed;
  answer.message = complaint_about(line, question);
  if (!answer.message.empty()) return;
  const ParsedAnswer parsed = *parse_answer(line.value, question);
  const Truth truth = find();
  if (truth.obstacle) {
    answer.status = truth.obstacle->status;
    if (answer.status == Status::needs_review) answer.cause = result::Cause::kit;
    answer.message = truth.obstacle->reason;
  } else if (const std::string mistake = mistake_in(parsed, truth, question); !mistake.empty()) {
    answer.message = question.hint.empty() ? mistake : fmt::format("{}. {}", mistake, question.hint);
  } else {
    answer.status = Status::passed;
    answer.message = truth.evidence;
  }
}

/// Returns what is wrong with a line that belongs to no question, if anything.
std::string stray_fault(const SheetLine& line, const course::Assignment& assignment,
                        const std::vector<Question>& asked) {
  std::vector<std::string> names;
  std::ranges::transform(asked, std::back_inserter(names), &Question::name);
  if (std::ranges::count(names, line.key) > 0) return "";
  if (line.key == "format") {
    return line.value == sheet_format
               ? ""
               : complaint(line, "this kit reads no such format", fmt::format("format = {}", sheet_format));
  }
  if (!line.fault.empty()) return complaint(line, line.fault, R"(name = "answer", or a comment that starts with #)");
  if (line.value.empty()) return "";  // the question has been withdrawn
  if (std::ranges::count(assignment.earlier_questions, line.key, &Question::name) > 0) {
    return fmt::format("{}:{}: `{}` is no longer asked, and this file answers the present questions. Delete the line.",
                       course::answers_file_name, line.number, line.key);
  }
  return fmt::format("{}:{}: there is no question `{}`. {}", course::answers_file_name, line.number, line.key,
                     suggestion(line.key, names));
}

std::optional<result::Answer> stray_lines(const std::vector<SheetLine>& lines, const course::Assignment& assignment,
                                          const std::vector<Question>& asked) {
  constexpr std::size_t most_shown = 3;
  std::vector<std::string> faults;
  for (const SheetLine& line : lines) {
    if (std::string fault = stray_fault(line, assignment, asked); !fault.empty()) faults.push_back(std::move(fault));
    if (faults.size() == most_shown) break;
  }
  if (faults.empty()) return std::nullopt;
  return result::Answer{.id = course::answers_id(assignment),
                        .status = Status::failed,
                        .message = fmt::format("{}", fmt::join(faults, " "))};
}

std::string as_comment(std::string_view text) {
  return with_replaced("\n" + wrapped(text, 2), {{"\n  ", "\n# "}}).substr(1);
}

/// Returns a comment for each statement of a choice, with its letter hanging to the left.
std::string listed_choices(const Question& question) {
  constexpr std::size_t indent = 7;
  const std::vector<std::string> labels = letters(question.choices.size());
  std::string list;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    list += fmt::format("#   {}) {}", labels[i],
                        with_replaced(wrapped(question.choices[i], indent), {{"\n ", "\n#"}}).substr(indent));
  }
  return list;
}

bool is_withheld(const Question& question, const course::Assignment& assignment, Verdicts verdicts) {
  const bool is_unknown = question.kind == Kind::choice && assignment.answer_key.empty();
  return verdicts == Verdicts::withheld || (verdicts == Verdicts::if_known && is_unknown);
}

}  // namespace

std::vector<course::Selected> tasks_behind(const course::Assignment& assignment) {
  const std::vector<Question> questions = assignment.all_questions();
  std::vector<course::Selected> tasks;
  for (const course::Task& task : assignment.tasks) {
    const auto runs_it = [&](const Question& it) { return it.is_about(task.name); };
    if (std::ranges::any_of(questions, runs_it)) tasks.push_back({&assignment, &task});
  }
  return tasks;
}

const std::vector<Question>& asked_in(const course::Assignment& assignment, const std::string& file_text) {
  const std::vector<SheetLine> lines = read_sheet(file_text);
  const auto is_answered = [&](const Question& question) { return line_for(question.name, lines).has_value(); };
  const bool is_earlier = std::ranges::any_of(assignment.earlier_questions, is_answered) &&
                          std::ranges::none_of(assignment.questions, is_answered);
  return is_earlier ? assignment.earlier_questions : assignment.questions;
}

std::vector<result::Answer> grade(const build::Builder& builder, const course::Assignment& assignment,
                                  const std::optional<std::string>& file_text,
                                  std::span<const emulated::Submission> submissions, std::uint64_t seed,
                                  Verdicts verdicts) {
  const std::vector<SheetLine> lines = read_sheet(file_text.value_or(""));
  const std::vector<Question>& asked = asked_in(assignment, file_text.value_or(""));
  std::vector<result::Answer> answers;
  for (const Question& question : asked) {
    result::Answer& answer = answers.emplace_back(result::Answer{
        .id = assignment.name + "/" + question.name, .question = question.text, .points = question.points});
    const auto find = [&] { return find_truth(builder, assignment, question, submissions, seed); };
    const std::optional<SheetLine> line = line_for(question.name, lines);
    if (line && is_withheld(question, assignment, verdicts) && complaint_about(*line, question).empty()) {
      answer.given = line->value;
      answer.status = Status::needs_review;
      answer.is_withheld = true;
    } else if (line) {
      judge_answer(question, *line, find, answer);
    }
  }
  if (std::optional<result::Answer> stray = stray_lines(lines, assignment, asked)) answers.push_back(*std::move(stray));
  return answers;
}

std::vector<std::string> complaints_about(const course::Assignment& assignment, const std::string& file_text) {
  const std::vector<SheetLine> lines = read_sheet(file_text);
  const std::vector<Question>& asked = asked_in(assignment, file_text);
  std::vector<std::string> complaints;
  for (const Question& question : asked) {
    if (const auto line = line_for(question.name, lines)) complaints.push_back(complaint_about(*line, question));
  }
  if (const std::optional<result::Answer> stray = stray_lines(lines, assignment, asked))
    complaints.push_back(stray->message);
  std::erase(complaints, "");
  return complaints;
}

std::string blank_sheet(const course::Assignment& assignment) {
  const bool is_about_own_code = std::ranges::any_of(
      assignment.questions, [](const Question& it) { return !it.tasks.empty() && it.is_about(it.tasks.front()); });
  std::string sheet = fmt::format(
      "# Predict first, then let the kit measure: ./spanlab check {}/{}\n"
      "# Write each answer between its quotation marks.{}\n"
      "format = {}\n",
      assignment.name, course::answers_name, is_about_own_code ? R"( "Your" task is the code that you hand in.)" : "",
      sheet_format);
  for (const Question& question : assignment.questions) {
    sheet += fmt::format("\n{}{}{}{} = \"\"\n", as_comment(question.text), listed_choices(question),
                         as_comment(fmt::format("Give {}.", expected_form(question))), question.name);
  }
  return sheet;
}

bool has_answers(const std::string& file_text) {
  return std::ranges::any_of(read_sheet(file_text), [](const SheetLine& line) {
    return line.key != "format" && !(line.value.empty() && line.fault.empty());
  });
}

}  // namespace spanlab::questions
