/// @file
/// Grades one submission for Gradescope's run_autograder.
#pragma once

#include "course/course.hpp"

namespace spanlab::gradescope {

struct Request {
  std::string root = "/autograder";
  std::string sandbox = "auto";
  std::uint64_t jobs = 0;
};

/// Grades `root`/submission into `root`/results/results.json. That file is saved after each task, so it is true even if
/// the run is killed. An undecided item has no score. Returns false if the machine or the kit failed on anything.
bool grade_submission(const course::Course& course, const Request& request);

}  // namespace spanlab::gradescope
