/// @file
/// Compares a run with the one before, so that no grade changes unseen.
#pragma once

#include "classroom/gradebook/people.hpp"

namespace spanlab::gradebook {

/// Returns what the next run will be compared with.
store::Grading grading_of(const Class& setup, const Gradebook& book);

/// Lists whose grade changed and why, and warns of what the last run was given and this one lacks.
void add_changes(const store::Grading& last, const store::Grading& now, Gradebook& book);

}  // namespace spanlab::gradebook
