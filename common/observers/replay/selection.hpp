/// @file
/// Which part of a run to record.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace spanlab::replay {

/// Launches count from 0, and blocks are numbered with x fastest.
struct BlockName {
  std::uint32_t launch = 0;
  std::uint64_t block = 0;

  friend bool operator==(const BlockName&, const BlockName&) = default;
};

/// The memory that the kit's commands give to a recording. It holds about three million warp instructions.
constexpr std::size_t usual_recording_bytes = std::size_t{256} << 20;

/// Every step of a selected block is recorded. Of the other blocks, only the writes to global memory are.
struct Selection {
  std::size_t most_bytes = 0;  ///< the recording ends when it is this large. With 0, there is none
  std::uint32_t first_launch = 0;
  std::uint32_t last_launch = UINT32_MAX;
  std::uint64_t first_block = 0;  ///< of each of those launches
  std::uint64_t last_block = UINT64_MAX;
  std::uint64_t small_launch_threads = 0;  ///< of those launches, one with at most so many threads is selected whole
  std::vector<BlockName> more_blocks;

  [[nodiscard]] bool holds(BlockName name, std::uint64_t threads_of_launch) const {
    const bool is_in_range = name.block >= first_block && name.block <= last_block;
    const bool is_launch_wanted = name.launch >= first_launch && name.launch <= last_launch;
    return (is_launch_wanted && (is_in_range || threads_of_launch <= small_launch_threads)) ||
           std::ranges::find(more_blocks, name) != more_blocks.end();
  }
};

}  // namespace spanlab::replay
