/// @file
/// A manifest's [[question]] tables: what a student predicts in answers.toml. docs/formats.md has the syntax.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::course {

/// `scan/answers` names an assignment's questions, as `scan/blelloch` names a task.
constexpr std::string_view answers_name = "answers";
constexpr std::string_view answers_file_name = "answers.toml";
/// Beside a manifest: the program with the kernels that questions give, and the questions that used to be asked.
constexpr std::string_view given_program_name = "questions.cu";
constexpr std::string_view earlier_questions_name = "earlier_questions.toml";

/// A question holds no answer. The answer comes from running code, from the recorded times, or from `solutions/`.
struct Question {
  enum class Kind : std::uint8_t {
    count,    ///< a measure of the student's task, or of a given kernel
    growth,   ///< how that measure grows with n
    binds,    ///< the machine model's largest term for the student's task
    fastest,  ///< which of the references was the fastest when they were recorded
    choice,   ///< one of several statements, by its letter
  };

  std::string name;  ///< its key in answers.toml
  Kind kind = Kind::count;
  std::string text;
  std::string hint;  ///< shown beside a wrong answer
  double points = 0;
  std::vector<std::string> tasks;  ///< the choices for `fastest`; otherwise the student's task, if it is about one
  std::string measure;
  std::string input;
  std::string op;
  std::uint64_t n = 0;
  std::map<std::string, std::uint64_t> parameters;
  std::string profile;                  ///< the GPU that `binds` and `fastest` speak of
  double tolerance = 0;                 ///< as a fraction: of the count, or between two times that count as a tie
  std::string kernel;                   ///< the given kernel that a count is about; empty if it is about a task
  std::vector<std::string> choices;     ///< the statements of a `choice`
  std::vector<std::string> dimensions;  ///< those of its task

  /// Returns whether the answer is graded against the student's own code for this task.
  [[nodiscard]] bool is_about(std::string_view task) const {
    return kind != Kind::fastest && !tasks.empty() && tasks.front() == task;
  }
};

}  // namespace spanlab::course
