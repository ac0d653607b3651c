/// @file
/// Finds an assignment's solutions and the lists beside them, and has `spanlab check` grade a file.
#pragma once

#include "authoring/item.hpp"
#include "course/material/variant.hpp"
#include "run/emulated/task_program.hpp"
#include "support/process/child.hpp"

namespace spanlab::authoring {

/// A reference, or a variant that must pass.
struct RightSolution {
  std::string name;  ///< of its file, without the extension
  const course::Task* task = nullptr;
  std::string text;
  std::string item;  ///< the one that shows that it is right
};

/// Returns those of the assignment's enabled tasks. It passes over a file that cannot be read, whose own item fails.
std::vector<RightSolution> right_solutions(const Subject& subject);

/// Reads the reference of one of the assignment's tasks. Its text is empty if there is no such file.
emulated::Submission reference_of(const Subject& subject, const course::Task& task);

/// Returns the lines of a list, without its comments. A file that is not there is an empty list.
std::vector<std::string> listed_in(const std::filesystem::path& file);

/// Runs `spanlab check --gpu off` in `folder`, so that a crash of the course's own code ends only one item. Throws
/// InputError for a fault of the course, and std::runtime_error if it gives no result for another reason.
std::string run_check(const Context& context, std::vector<std::string> arguments,
                      const std::filesystem::path& folder = {});

}  // namespace spanlab::authoring
