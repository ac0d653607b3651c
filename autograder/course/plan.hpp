/// @file
/// Turns a manifest's benches into the inputs and sizes that one task runs at.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "course/assignment.hpp"

namespace spanlab::course {

/// One input at one size.
struct BenchPoint {
  std::string name;  ///< "uniform/add/n=4096"
  grading::Spec spec;
  const Bench* bench = nullptr;  ///< null for one of the task's own cases, which is verified but not timed
  bool scored = false;           ///< the task's speed points depend on this point
  std::string note;              ///< why it is smaller than the manifest asks
};

struct Sweep {
  enum class Sizes : std::uint8_t {
    all,      ///< every operator at every size, for `bench`
    largest,  ///< the first operator at the largest size, after a ragged size that shows whether that will end
  };

  Sizes sizes = Sizes::all;
  std::optional<Size> only_size;  ///< in place of the manifest's
  std::uint64_t seed = 1;
};

/// Returns the task's points. Within each series, the sizes rise.
std::vector<BenchPoint> plan_points(const Assignment& assignment, const Task& task, const Sweep& sweep);

/// Returns the same points, each halved() until it `fits`, with `why` as its note. Any that coincide merge.
std::vector<BenchPoint> shrink_points(std::vector<BenchPoint> points,
                                      const std::function<bool(const grading::Spec&)>& fits, const std::string& why);

/// Returns the smallest cap on a task or a peer, or null.
const SizeCap* cap_on(const Bench& bench, const std::string& who, const std::string& input);

/// Returns a case's name without its n, such as "uniform/add/repeats=64" or "uniform/m=17/k=5".
std::string series_of(const grading::Spec& spec);

/// Returns the name that all sizes and shapes of one input share.
std::string input_name_of(const grading::Spec& spec);

/// Returns the name of a bench's case: its series, and then its size.
std::string name_of(const grading::Spec& spec);

/// Returns the spec that has this name, if it is `planned` at any size or shape.
std::optional<grading::Spec> spec_named(std::string_view name, grading::Spec planned);

/// Returns the task's own operators, then those that only its benches name.
std::vector<std::string> operators_with_benches(const Assignment& assignment, const Task& task);

}  // namespace spanlab::course
