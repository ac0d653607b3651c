/// @file
/// Scores a class from its store, and writes all that the instructor takes away.
#pragma once

#include <optional>
#include <vector>

#include "classroom/gradebook/gradebook.hpp"
#include "classroom/roster/roster.hpp"

namespace spanlab::gradebook {

struct Class {
  const course::Course* course = nullptr;
  course::Scope scope;
  std::vector<intake::Student> students;
  std::optional<roster::Roster> roster;
  roster::Column column;
  policy::Policy policy;
};

/// Adds the people of each submission next to each other, and then those who are missing.
void add_columns_and_people(const Class& setup, Gradebook& book);

/// Grades the people, and writes the files. Those that an earlier run wrote and this one does not are removed.
void write_outputs(const Class& setup, const store::Outcome& outcome, Gradebook& book);

}  // namespace spanlab::gradebook
