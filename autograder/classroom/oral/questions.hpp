/// @file
/// Chooses a student's questions, and computes their answers.
#pragma once

#include "classroom/oral/draw.hpp"
#include "classroom/oral/sheet.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::oral {

/// A file that was attempted, with the verdict that `grade` gave it.
struct GradedFile {
  emulated::Submission submission;
  result::TaskResult verdict;
  std::uint64_t seed = 0;  ///< of the verdict. Under another, a fault might be the file's own and not the mutant's
};

/// Compiles at most two of the files and three mutants. Code that gives little to ask about gets fewer than five
/// questions. Throws only for a fault of the course or of the machine.
std::vector<Part> choose_questions(const build::Builder& builder, std::vector<GradedFile> files, Draw draw);

}  // namespace spanlab::oral
