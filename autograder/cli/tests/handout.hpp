/// @file
/// Writes the parts of a handout that come from the manifest and the program. docs/new_assignment.md has their marks.
#pragma once

#include <filesystem>
#include <string>

#include "course/assignment.hpp"

namespace spanlab::cli::testing {

/// Makes each generated part anew. Throws std::runtime_error if the table of tasks or a task's contract is missing.
std::string refreshed_handout(const std::string& handout, const course::Assignment& assignment,
                              const std::filesystem::path& solutions);

}  // namespace spanlab::cli::testing
