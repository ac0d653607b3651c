/// @file
/// Turns the pipeline's records into a student's result, with the points that the manifest gives now. It runs nothing.
#pragma once

#include <set>

#include "grading/records.hpp"
#include "grading/work.hpp"
#include "scoring/score.hpp"

namespace spanlab::pipeline {

struct Terms {
  scoring::SpeedSource speed;
  /// A finding's command is `program` check ID --case NAME `arguments`. Without a program it has none.
  std::string program;
  std::string arguments;
  /// If given, it takes the place of the words that say whose failure it is.
  std::string failure_opening;
  /// What to say of a stage that has neither a result nor a failure.
  JobFailure unfinished{JobFailure::Reason::machine, "its result is missing. Run the command again."};
};

/// Returns the terms of a grade that is handed back, whose commands work in the student's own copy of the course.
Terms terms_for_students(std::uint64_t seed, scoring::SpeedSource speed = {});

/// One student's records may come from several runs and machines.
struct Conclusion {
  result::Result result;
  std::map<std::string, std::string> gpus;  ///< by task, for those that were timed
  std::set<std::string> sandboxes;
  std::vector<std::string> notes;  ///< for the instructor
};

Conclusion conclude(const Work& work, const Records& records, const Terms& terms);

}  // namespace spanlab::pipeline
