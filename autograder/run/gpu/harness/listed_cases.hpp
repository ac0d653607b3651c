/// @file
/// The cases of a one-process test. The kit writes the file that defines them.
#pragma once

#include <initializer_list>

#include <spanlab/grading.hpp>

namespace spanlab::gpu {

struct ListedCase {
  const char* name;
  grading::Spec spec;
  bool is_bench;  ///< too large to run unless asked for
};

extern const char* const listed_task;
extern const std::initializer_list<ListedCase> listed_cases;

}  // namespace spanlab::gpu
