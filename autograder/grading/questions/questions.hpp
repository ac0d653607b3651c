/// @file
/// Grades an assignment's answers.toml against counts, recorded times and the instructor's own answers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "course/course.hpp"
#include "result/result.hpp"
#include "run/build/builder.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::questions {

/// Returns the tasks whose code the answers are graded against. They and the file decide every grade.
std::vector<course::Selected> tasks_behind(const course::Assignment& assignment);

/// Returns the questions that this file is graded against. They are the assignment's earlier ones if the file answers
/// some of those and none of the present ones.
const std::vector<course::Question>& asked_in(const course::Assignment& assignment, const std::string& file_text);

/// A withheld verdict is not even worked out. Only the form of the answer is checked.
enum class Verdicts : std::uint8_t {
  given,
  if_known,  ///< withheld for a choice, if this copy of the course lacks the instructor's answers
  withheld,
};

/// Returns an answer for each question of asked_in(), in order, and `<assignment>/answers` (with no points) if a line
/// belongs to no question. Without `file_text`, none is attempted. A task that `submissions` lacks counts as not handed
/// in. Only a fault of the course or of the machine throws.
std::vector<result::Answer> grade(const build::Builder& builder, const course::Assignment& assignment,
                                  const std::optional<std::string>& file_text,
                                  std::span<const emulated::Submission> submissions, std::uint64_t seed,
                                  Verdicts verdicts = Verdicts::given);

/// Returns what is wrong with the form of the file, without grading it. Each complaint names its line.
std::vector<std::string> complaints_about(const course::Assignment& assignment, const std::string& file_text);

/// Returns the answers.toml that a student starts from, with every question and no answer.
std::string blank_sheet(const course::Assignment& assignment);

bool has_answers(const std::string& file_text);

}  // namespace spanlab::questions
