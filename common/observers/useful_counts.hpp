/// @file
/// What a program did that reached its outputs. A contract's lower bounds use these, since dead work cannot raise them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace spanlab::observers {

/// useful_measures() says what each one means.
struct UsefulCounts {
  std::uint64_t useful_work = 0;
  std::uint64_t thread_work = 0;
  std::uint64_t warp_work = 0;
  std::uint64_t useful_input_bytes = 0;
  std::uint64_t stored_values = 0;
  std::uint64_t passed_between_lanes = 0;
  std::uint64_t passed_between_warps = 0;
  std::uint64_t passed_between_threads = 0;
  std::uint64_t useful_hottest_address = 0;
  std::uint64_t useful_global_collisions = 0;
  std::uint64_t useful_shared_collisions = 0;
  std::uint64_t striped_cells = 0;
  std::uint64_t global_updates = 0;
  std::uint64_t shared_updates = 0;
  std::uint64_t common_updates = 0;
  std::uint64_t useful_swaps = 0;
  std::uint64_t useful_launches = 0;
  std::uint64_t useful_streams = 0;
  std::uint64_t reading_occupancy = 0;
};

struct UsefulMeasure {
  std::string_view name;
  std::uint64_t UsefulCounts::* field;
  std::string_view meaning;
};

/// Every field of UsefulCounts.
std::span<const UsefulMeasure> useful_measures();

}  // namespace spanlab::observers
