/// @file
/// Does the work of `spanlab grade`: collects the submissions, grades them and writes the outputs.
#pragma once

#include <string>
#include <vector>

#include "classroom/gradebook/gradebook.hpp"

namespace spanlab::gradebook {

struct Request {
  std::vector<std::string> ids;  ///< none for the assignments that anyone handed in
  std::string roster;            ///< a file, as are `policy` and `groups`; empty for none
  std::string column;
  std::string policy;
  std::vector<std::string> marks;
  std::string groups;
  std::vector<std::string> earlier;  ///< downloads or graded folders of earlier terms
  bool update = false;               ///< the submissions replace only those students' earlier ones
  store::Options options;
};

/// Throws InputError for any mistake in the request, before anything is graded.
Gradebook grade_class(const course::Course& course, Request request);

}  // namespace spanlab::gradebook
