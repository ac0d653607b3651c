/// @file
/// Says who is in a class, and whose work each of them is graded on.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "classroom/gradebook/gradebook.hpp"
#include "classroom/roster/roster.hpp"

namespace spanlab::gradebook {

/// Is a class of an earlier term, to compare this one with.
struct EarlierTerm {
  std::string name;
  std::vector<intake::Student> students;
};

struct Class {
  const course::Course* course = nullptr;
  course::Scope scope;
  std::vector<store::Submission> submissions;  ///< each with only the attempts that may count
  std::vector<std::string> set_aside;          ///< ids that were graded before, and are missing from this download
  std::optional<roster::Roster> roster;
  roster::Column column;
  policy::Policy policy;
  std::vector<EarlierTerm> earlier;
};

/// Adds the people of each submission next to each other, and then those who are missing.
void add_columns_and_people(const Class& setup, Gradebook& book);

std::span<const Person> people_of(const Gradebook& book, const intake::Student& student);

/// Returns what the policy needs to know of a person, if this attempt counts.
policy::StudentInfo info_for(const Class& setup, const Person& person, const store::Attempt& attempt);

}  // namespace spanlab::gradebook
