/// @file
/// What `spanlab run` found in one program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/result.hpp"

namespace spanlab::result {

/// What one line of a program's source did in one kernel.
struct PlacedCost {
  Location location;  ///< empty for the code of libraries that no line of the user's led to
  LineCost cost;
};

/// All the launches of one kernel.
struct KernelCost {
  std::string name;
  Location location;
  observers::Counts counts;
  std::vector<PlacedCost> lines;  ///< in the order of the source
};

struct ProgramRun {
  Status status = Status::failed;           ///< never not_attempted
  std::optional<std::int32_t> exit_status;  ///< nothing if it did not compile, was stopped or was killed
  std::uint64_t seed = 1;
  bool checks = true;  ///< races and uninitialised values were looked for
  std::vector<Finding> findings;
  std::vector<KernelCost> kernels;
  observers::Counts total;  ///< copies and fills included
};

}  // namespace spanlab::result
