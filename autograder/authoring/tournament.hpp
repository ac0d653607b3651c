/// @file
/// Hands in every right solution as every other task of its problem, as it is and padded with dead work.
#pragma once

#include "authoring/solutions.hpp"

namespace spanlab::authoring {

/// Lists the swaps that may earn full marks, as `SOLUTION: TASK`. It lies among the assignment's solutions.
constexpr const char* accepted_swaps_list = "accepted_swaps.txt";

/// Returns the other enabled tasks of the same problem that have a contract.
std::vector<const course::Task*> rivals_of(const course::Assignment& assignment, const course::Task& task);

}  // namespace spanlab::authoring
