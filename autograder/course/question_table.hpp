/// @file
/// Reads a manifest's [[question]] tables.
#pragma once

#include <vector>

#include "course/assignment.hpp"
#include "course/table_reader.hpp"

namespace spanlab::course {

/// Leaves out the questions about the student's code for a task that is switched off.
std::vector<Question> read_questions(const TableReader& manifest, const std::vector<Task>& tasks);

/// Reads the assignment's earlier_questions.toml, if it has one. Its tasks must have been read.
std::vector<Question> read_earlier_questions(const Assignment& assignment);

}  // namespace spanlab::course
