/// @file
/// Grades an assignment's answers.toml against the student's own counts and the recorded times.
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

/// A withheld verdict is not even worked out. Only the form of the answer is checked.
enum class Verdicts : std::uint8_t { given, withheld };

/// Returns an answer for each question, in the manifest's order, and `<assignment>/answers` (with no points) if a line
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
