/// @file
/// What a program did, in the measures that contracts and cost models use.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace spanlab::observers {

/// measures() says what each one means.
struct Counts {
  std::uint64_t work = 0;
  std::uint64_t applications = 0;
  std::uint64_t span = 0;
  std::uint64_t simd_steps = 0;
  std::uint64_t warp_steps = 0;
  std::uint64_t instructions = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t instruction_span = 0;
  std::uint64_t queued_span = 0;

  std::uint64_t traffic = 0;
  std::uint64_t traffic_read = 0;
  std::uint64_t traffic_written = 0;
  std::uint64_t sectors = 0;
  std::uint64_t bytes_to_host = 0;
  std::uint64_t bytes_from_host = 0;

  std::uint64_t launches = 0;
  std::uint64_t streams = 0;
  std::uint64_t blocks = 0;
  std::uint64_t warps = 0;
  std::uint64_t threads = 0;
  std::uint64_t scratch_bytes = 0;
  std::uint64_t shared_bytes = 0;
  std::uint64_t occupancy = 0;

  std::uint64_t barriers = 0;
  std::uint64_t shuffles = 0;
  std::uint64_t votes = 0;
  std::uint64_t global_reads = 0;
  std::uint64_t global_writes = 0;
  std::uint64_t global_atomics = 0;
  std::uint64_t shared_reads = 0;
  std::uint64_t shared_writes = 0;
  std::uint64_t shared_atomics = 0;
  std::uint64_t compare_and_swaps = 0;
  std::uint64_t thread_read_bytes = 0;
  std::uint64_t block_read_bytes = 0;
  std::uint64_t thread_writes = 0;
  std::uint64_t warp_writes = 0;
  std::uint64_t block_writes = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint64_t shared_collisions = 0;
  std::uint64_t hottest_address = 0;
  std::uint64_t hottest_line = 0;
  std::uint64_t flops = 0;

  // The rest are for the machine model.
  std::uint64_t load_sectors = 0;
  std::uint64_t store_sectors = 0;
  std::uint64_t atomic_sectors = 0;
  std::uint64_t footprint_read = 0;
  std::uint64_t footprint_written = 0;
  std::uint64_t scattered_bytes = 0;
  std::uint64_t scattered_range = 0;
  std::uint64_t cache_passes = 0;
  std::uint64_t shared_passes = 0;
  std::uint64_t atomic_turns = 0;
  std::uint64_t hot_atomic_turns = 0;
  std::uint64_t hot_store_turns = 0;
  std::uint64_t hot_swaps = 0;
  std::uint64_t divisions = 0;
  std::uint64_t path_steps = 0;
  std::uint64_t path_shared_trips = 0;
  std::uint64_t path_l2_trips = 0;
  std::uint64_t path_memory_trips = 0;
  std::uint64_t longest_steps = 0;
  std::uint64_t longest_shared_trips = 0;
  std::uint64_t longest_l2_trips = 0;
  std::uint64_t longest_memory_trips = 0;
  std::uint64_t machine_steps = 0;
  std::uint64_t logic_steps = 0;
  std::uint64_t swaps = 0;
  std::uint64_t hot_run_turns = 0;
  std::uint64_t local_sectors = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t path_fences = 0;
  std::uint64_t longest_fences = 0;
  std::uint64_t longest_hand_overs = 0;
  std::uint64_t look_backs = 0;
  std::uint64_t look_back_flags = 0;
  std::uint64_t look_back_trips = 0;
  std::uint64_t look_back_fences = 0;
};

struct Measure {
  /// How the figures of two launches make the figure of both.
  enum class Combine : std::uint8_t { sum, max };

  std::string_view name;
  std::uint64_t Counts::* field;
  Combine combine;
  std::string_view meaning;
};

/// Every field of Counts, so that formulas, JSON and tables need no list of their own.
std::span<const Measure> measures();

/// Those that are counted even without Watch::for_model.
std::span<const Measure> plain_measures();

/// Adds the counts of work that follows `total`.
void accumulate(Counts& total, const Counts& next);

}  // namespace spanlab::observers
