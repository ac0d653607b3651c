/// @file
/// A task's cases, in the order in which they are judged, and the comparison of their outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "course/assignment.hpp"
#include "course/plan.hpp"
#include "result/result.hpp"
#include "support/case_name.hpp"

namespace spanlab::emulated {

/// The largest Bulk::weight of a case that the grading did not list: a little over 4,096 tiles of 4,096.
constexpr std::uint64_t largest_case_size = 17'000'000;
/// Above this size, a search for hazards would take minutes.
constexpr std::uint64_t largest_searched_size = 1'500'000;
/// Those of the small GPU, on which a grid that fills the GPU comes round again at small sizes.
constexpr std::uint32_t few_multiprocessors = 4;
/// In the name of a case that runs on a smaller GPU, this is the key of its multiprocessors.
constexpr const char* multiprocessors_key = "multiprocessors";

/// Returns roughly how many elements it has: n plus its parameters, or with dimensions, its two longest sides' product.
std::uint64_t size_of(const grading::Spec& spec);
/// Returns what a case honestly costs, as the n of a scan that costs as much. A matrix has far more elements than its
/// sides add up to, and a product has far more operations again.
std::uint64_t effort_of(const grading::Spec& spec, const grading::Instance& instance);

/// Returns the cases, smallest first. Each seed comes from `seed` and the name, so a case run alone is the same.
std::vector<grading::Case> cases_of(const grading::Grading& grading, const course::Task& task, std::uint64_t seed);

/// Returns `test` with another n and its own name and seed. If `multiprocessors` is not 0, the GPU has so many.
grading::Case resized(const grading::Case& test, std::uint64_t n, std::uint32_t multiprocessors, std::uint64_t seed);

/// Returns the seed of the case with this name.
std::uint64_t seed_of(const std::string& name, std::uint64_t seed);

/// Returns the case of that name, or a known case with other numbers or on a smaller GPU. The numbers may come in any
/// order, and may be written as 2^12. Throws InputError, also if the case is too large for the emulator.
grading::Case case_named(const std::string& typed, const grading::Grading& grading,
                         std::span<const grading::Case> cases, std::uint64_t seed);

/// Returns whether a case is large enough that a cause which fits its whole output does not do so by chance.
bool can_confirm_a_guess(const grading::Spec& spec);

/// Returns a `wrong_result` finding, without a case name, unless the outputs are right. `actual` has an entry for each
/// buffer. `guess`, if given, receives the grading's guess at the cause. The finding has it only if the case can
/// confirm it. Throws InputError if the task has a tolerance that no output can use.
std::optional<result::Finding> compare_outputs(const grading::Grading& grading, const grading::Spec& spec,
                                               const grading::Instance& instance,
                                               std::span<const grading::Bytes> actual, std::string* guess = nullptr);

/// Consecutive cases that one process runs.
struct Batch {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The split depends on the cases alone, so a task that keeps state between calls gets one verdict on any machine.
std::vector<Batch> split_into_batches(std::span<const grading::Case> cases);

/// Returns a row that names a bench's point, and holds no time yet.
result::Timing untimed(const course::BenchPoint& point);

}  // namespace spanlab::emulated
