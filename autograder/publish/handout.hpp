/// @file
/// Makes the students' copy of a course.
#pragma once

#include <string>
#include <vector>

#include "publish/allow_list.hpp"

namespace spanlab::publish {

/// Says which tasks and questions of one assignment are handed out.
struct Part {
  const course::Assignment* assignment = nullptr;
  std::vector<const course::Task*> tasks;
  bool questions = false;
  bool withholds_verdicts = false;  ///< of the questions, even if the manifest does not
};

/// Returns the parts in the course's order. Throws InputError for an unknown ID.
std::vector<Part> parts_named(const course::Course& course, const std::vector<std::string>& ids);

/// Returns a checkout with only these parts, and nothing that answers them. A link to what was left out becomes its
/// text. Throws InputError, naming each file, if a skeleton or a sheet has been filled in or a file quotes a reference.
/// `starter_code` lets a skeleton hold code beside its call of not_attempted().
Bundle make_handout(const Origin& origin, const std::vector<Part>& parts, bool starter_code);

}  // namespace spanlab::publish
