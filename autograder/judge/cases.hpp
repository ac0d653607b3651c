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
#include "result/result.hpp"

namespace spanlab::judge {

/// n plus the parameters.
std::uint64_t size_of(const grading::Spec& spec);

/// Smallest first. A case's seed comes from `seed` and its name, so it is the same when it runs alone.
std::vector<grading::Case> cases_of(const grading::Grading& grading, const course::Task& task, std::uint64_t seed);

/// The case of that name, or one like a known case but for the number after `n=`. Throws course::InputError.
grading::Case case_named(const std::string& name, std::span<const grading::Case> cases, std::uint64_t seed);

/// A `wrong_result` finding without a case name, unless `actual` is what output `buffer` of the instance should hold.
std::optional<result::Finding> compare_output(const grading::Grading& grading, const grading::Spec& spec,
                                              const grading::Instance& instance, std::size_t buffer,
                                              std::span<const std::byte> actual);

/// Consecutive cases that one process runs.
struct Batch {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The split depends on the cases alone, so a task that keeps state between calls gets one verdict on any machine.
std::vector<Batch> split_into_batches(std::span<const grading::Case> cases);

}  // namespace spanlab::judge
