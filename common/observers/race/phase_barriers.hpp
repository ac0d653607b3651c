/// @file
/// What one `mbarrier` carries from the threads that arrive to those that wait.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "emulator/launch.hpp"
#include "observers/race/releases.hpp"

namespace spanlab::observers {

/// For each warp of a block, a time before which all its accesses are known.
using WarpTimes = std::array<Time, emulator::h100::max_threads_per_block / emulator::warp_size>;

/// The asynchronous copies that some lanes had started when they told the barrier to wait for them.
struct CopyTie {
  unsigned warp_slot = 0;
  emulator::LaneMask lanes = 0;
  std::uint64_t started = 0;  ///< see AsyncCopies::started()
};

/// Unlike a flag, it hands on nothing before a phase has ended. So a slow thread that is still waiting for one phase
/// does not learn what a fast one has done in the next.
struct PhaseBarrier {
  struct Arrivals {
    Knowledge knowledge = 0;
    WarpTimes whole_warps{};  ///< a part of `knowledge` that needs no search
    std::vector<CopyTie> ties;
  };
  Arrivals current;
  Arrivals ended;  ///< its ties are those whose copies no thread has waited for yet
};

}  // namespace spanlab::observers
