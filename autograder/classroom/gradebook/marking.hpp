/// @file
/// Gives the people of a class the marks from `--marks`, and writes the blank sheet that markers start from.
#pragma once

#include "classroom/gradebook/people.hpp"

namespace spanlab::gradebook {

/// Also adds the files' own columns to the policy. Throws InputError.
void add_marks(const std::vector<std::string>& files, policy::Policy& policy, Gradebook& book);

/// Writes marks.csv, unless someone has changed it. `files` are those that this run read.
void write_blank_marks(const std::vector<std::string>& files, Gradebook& book);

}  // namespace spanlab::gradebook
