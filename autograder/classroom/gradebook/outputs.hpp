/// @file
/// Scores a class from its store, and writes all that the instructor takes away.
#pragma once

#include "classroom/gradebook/people.hpp"

namespace spanlab::gradebook {

/// Grades the people, compares their grades with the `last` ones, and writes the files. Those that an earlier run wrote
/// and this one does not are removed.
void write_outputs(const Class& setup, const store::Outcome& outcome, const store::Grading& last, Gradebook& book);

}  // namespace spanlab::gradebook
