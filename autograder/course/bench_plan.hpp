/// @file
/// A manifest's [[bench]] tables: the inputs and sizes at which its tasks are timed. docs/gpu.md has the syntax.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "course/sizes.hpp"

namespace spanlab::course {

/// Limits the size for a task or peer that is very slow on some input, so that it still ends quickly.
struct SizeCap {
  std::vector<std::string> who;     ///< tasks and peers
  std::vector<std::string> inputs;  ///< empty for all
  std::uint64_t size = 0;
  std::string why;  ///< shown beside the row
};

/// Speed points rise evenly between two fractions of the floor.
struct SpeedScale {
  double none_at = 0;
  double full_at = 1;
};

/// Every task runs on every input, with every operator, at every size.
struct Bench {
  std::vector<std::string> tasks;  ///< empty for all
  std::vector<std::string> inputs;
  std::vector<std::string> operators;               ///< empty for tasks that take none
  std::vector<std::uint64_t> sizes;                 ///< rising
  std::map<std::string, std::uint64_t> parameters;  ///< for grading::Spec
  bool floor = true;                                ///< false where the work is not bound by memory
  std::optional<SpeedScale> scored;                 ///< for each input, with the first operator at the largest size
  std::vector<SizeCap> caps;
  std::vector<Size> shapes;  ///< sizes whose dimensions differ, by rising volume
};

/// Variants that `bench` ranks: several tasks on each of the inputs, or the inputs of a single task.
struct Comparison {
  std::string name;
  std::string title;
  std::vector<std::string> tasks;
  std::vector<std::string> inputs;  ///< cases' names without their size: "uniform/add"
};

}  // namespace spanlab::course
