/// @file
/// Finds the right answer to a question, by running code, or by looking in the recordings or in `solutions/`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "result/result.hpp"
#include "run/build/builder.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::questions {

/// Says why a question has no right answer, and which status any answer to it gets.
struct Obstacle {
  result::Status status = result::Status::failed;
  std::string reason;
};

struct Truth {
  std::optional<Obstacle> obstacle;
  double count = 0;
  std::vector<std::string> names;  ///< for every kind but a count. A tie has several
  std::string evidence;            ///< gives the answer away, so it is shown only beside a right one
};

/// Throws InputError if the question names a case, a kernel, a recording or a profile that does not exist.
Truth find_truth(const build::Builder& builder, const course::Assignment& assignment, const course::Question& question,
                 std::span<const emulated::Submission> submissions, std::uint64_t seed);

}  // namespace spanlab::questions
