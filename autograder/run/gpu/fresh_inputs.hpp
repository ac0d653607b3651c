/// @file
/// Makes inputs that a task has not seen, to replace the one that it was timed on.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "run/gpu/inputs.hpp"

namespace spanlab::gpu {

/// Each input fits the timed input's buffers but has another answer, so a stored answer is wrong. It is of the same
/// kind with another seed, or of another kind if no seed changes the answer (as for an OR of values that are all
/// false).
class FreshInputs {
 public:
  struct Fresh {
    Input input;
    bool takes_as_long = true;  ///< true if it is of the timed input's kind
  };

  /// Starts to make the first input. `kinds` names the task's inputs. `grading` and `timed` must outlive the object.
  FreshInputs(const grading::Grading& grading, const grading::Spec& spec, const Input& timed,
              const std::vector<std::string>& kinds);

  /// Returns an input that lasts until the next call, or null if none fits, as when buffer lengths depend on the seed.
  const Fresh* get(std::size_t number);
  /// Waits until no input is being made, so that the host is idle during timing.
  void wait() const;

 private:
  const grading::Grading& grading_;
  const Input& timed_;
  std::string timed_kind_;
  std::vector<grading::Spec> specs_;
  std::future<Input> making_;
  std::size_t number_ = 0;  ///< of the input that is ready or being made
  Fresh made_;
};

}  // namespace spanlab::gpu
