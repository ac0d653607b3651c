/// @file
/// Does the work of `spanlab oral`: makes sheets and keys for students whom `grade` has graded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "course/course.hpp"

namespace spanlab::oral {

struct Request {
  std::string graded;                 ///< the `--out` of `grade`
  std::vector<std::string> ids;       ///< none for all that was graded
  std::vector<std::string> students;  ///< ids or names; none for everyone
  std::optional<std::uint64_t> seed;  ///< by default the store's
  std::string sandbox = "auto";
  std::uint64_t jobs = 0;  ///< 0 for one on each processor
};

/// Writes the folder `oral` beside the grades, and returns a summary. Throws InputError for a mistake in the request.
std::string write_oral_checks(const course::Course& course, const Request& request);

}  // namespace spanlab::oral
