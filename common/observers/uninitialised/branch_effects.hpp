/// @file
/// What a branch on an undefined value can change. Each lane tries both sides on a copy of its registers, up to where
/// they join, so a store counts also on the side that this run does not take.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "observers/uninitialised/memory_taint.hpp"

namespace spanlab::observers {

struct BranchEffects {
  /// The registers that do not end with one defined value on all paths, and the lanes in which that is so.
  std::vector<std::pair<emulator::Slot, emulator::LaneMask>> registers;
  std::vector<std::pair<Cell, unsigned>> cells;  ///< that some path writes, each with its lane
};

/// The warp is about to run an instruction whose guard is undefined in `lanes`. Nothing if a path does more than
/// compute, load and store: if it meets other threads, prints, exits, uses a bad or undefined address, or does not come
/// to `join`.
std::optional<BranchEffects> effects_of_branch(const emulator::Warp& warp, emulator::LaneMask lanes, std::uint32_t join,
                                               const ShadowRegisters& registers, MemoryTaint& memory);

/// Whether an undefined address makes no more than the loaded value undefined: std::max picks between two references.
bool only_chooses_value(const emulator::Instruction& access, emulator::Address address, Origin origin);

}  // namespace spanlab::observers
