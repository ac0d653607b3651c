/// @file
/// `spanlab gtest`: builds each task's cases as one process for a GPU, for debuggers and profilers.
#pragma once

#include "grading/selection.hpp"

namespace spanlab::pipeline {

struct TestProgram {
  result::TaskResult task;     ///< with the compiler's findings
  std::filesystem::path path;  ///< empty if the task does not compile
};

/// `architecture` is 90 for sm_90, or 0 for that of the GPU at hand.
std::vector<TestProgram> build_test_programs(const Selection& selection, bool debug, unsigned architecture);

}  // namespace spanlab::pipeline
