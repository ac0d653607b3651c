/// @file
/// A student's task, built once, whose cases can be recorded as often as needed.
#pragma once

#include <cstdint>
#include <string>

#include "run/emulated/recorded_run.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::emulated {

class RecordableTask {
 public:
  /// `builder` must outlive it. Throws InputError if the task's file is missing or empty.
  RecordableTask(const build::Builder& builder, Submission submission, std::uint64_t seed);

  [[nodiscard]] const Submission& submission() const { return submission_; }
  [[nodiscard]] const build::EmulatedBuild& build() const { return build_; }
  [[nodiscard]] const grading::Grading& grading() const { return grading_; }

  /// Returns the case of that name, as `check --case` reads it. Without a name, it checks the task and returns the case
  /// that fails, or a small one if none does. Throws InputError.
  [[nodiscard]] grading::Case choose_case(const std::string& name) const;
  /// See CaseRunner::recorded(). If the task did not build, the result has only the compiler's findings.
  [[nodiscard]] RecordedRun record(const grading::Case& test, const replay::Selection& selection,
                                   bool debug_build = true) const;

 private:
  const build::Builder& builder_;
  Submission submission_;
  std::uint64_t seed_;
  build::EmulatedBuild build_;
  const grading::Grading& grading_;
};

}  // namespace spanlab::emulated
