/// @file
/// From a manifest's benches to the inputs and sizes that one task runs at.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "course/assignment.hpp"

namespace spanlab::gpu {

/// One input at one size.
struct Point {
  std::string name;  ///< "uniform/add/n=4096"
  grading::Spec spec;
  const course::Bench* bench = nullptr;  ///< null for one of the task's own cases, which is verified but not timed
  bool scored = false;                   ///< for a task with speed points, they depend on this one
  std::string note;                      ///< why it is smaller than the manifest asks
};

struct Sweep {
  enum class Sizes : std::uint8_t {
    all,      ///< every operator at every size, for `bench`
    largest,  ///< the first operator at the largest size, after a ragged size that shows whether that will end
  };

  Sizes sizes = Sizes::all;
  std::optional<std::uint64_t> only_size;  ///< in place of the manifest's
  std::uint64_t seed = 1;
};

/// Each series of sizes rises.
std::vector<Point> plan_points(const course::Assignment& assignment, const course::Task& task, const Sweep& sweep);

/// The same points, each halved until `fits`, with `why` as its note. Those that then coincide become one.
std::vector<Point> shrink_points(std::vector<Point> points, const std::function<bool(const grading::Spec&)>& fits,
                                 const std::string& why);

/// The tightest cap on a task or a peer, if any.
const course::SizeCap* cap_on(const course::Bench& bench, const std::string& who, const std::string& input);

/// All of a spec but its size and problem: "uniform/add/repeats=64".
std::string series_of(const grading::Spec& spec);

/// The task's own operators, then those that only its benches name.
std::vector<std::string> operators_with_benches(const course::Assignment& assignment, const course::Task& task);

}  // namespace spanlab::gpu
