/// @file
/// Cases that only the instructor has. The .cpp files of `solutions/ASSIGNMENT/grading/` define them, and may include
/// the headers of the assignment's own grading/.
#pragma once

#include <vector>

#include <spanlab/grading.hpp>

namespace spanlab::grading {

/// Several threads call one object at once.
class MoreCases {
 public:
  virtual ~MoreCases() = default;

  /// The grader adds "/instructor" to each name, so they may repeat the assignment's.
  [[nodiscard]] virtual std::vector<Case> cases(const Task& task) const = 0;
  /// Override it to make inputs of your own. It is given every spec, so pass those that are not yours to `published`.
  [[nodiscard]] virtual Instance make(const Spec& spec, const Grading& published) const { return published.make(spec); }
};

}  // namespace spanlab::grading

/// The folder defines this once.
extern "C" const spanlab::grading::MoreCases* spanlab_more_cases();
