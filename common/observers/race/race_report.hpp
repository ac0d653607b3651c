/// @file
/// Turns two unordered accesses into a finding that says what is missing between them.
#pragma once

#include <cstdint>
#include <string>

#include "emulator/observer.hpp"
#include "observers/finding.hpp"
#include "observers/race/history.hpp"

namespace spanlab::observers {

/// A launch, copy or fill, kept for as long as later work may race with it.
struct Actor {
  std::uint32_t first_block = 0;  ///< a copy counts as one block
  std::uint32_t serial = 0;
  emulator::Request request;
  const emulator::Program* program = nullptr;  ///< null for a copy or a fill
  std::string kernel;
  emulator::Dim3 grid;
  emulator::Dim3 block;
  bool copies_pageable_memory = false;  ///< to the device
  /// For a launch that starts early: the serial number of the oldest launch of its stream that may still be running.
  std::uint32_t overlaps = 0;
  bool waits_before_trigger = false;  ///< so the launch after it cannot overlap the ones before it
  bool is_cooperative = false;
};

struct RacingAccess {
  const Actor& actor;
  Record record;
  AccessKind kind;
};

struct Race {
  RacingAccess earlier;
  RacingAccess later;
  std::string element;
  bool fence_would_order = false;  ///< the earlier side released, and the later did not acquire
  bool later_saw_flag = false;     ///< its block has read a flag that the earlier one's block wrote
  bool launch_has_block_fence = false;
  bool starts_early = false;  ///< only an early start keeps the two launches from following each other
};

Finding race_finding(const Race& race);
/// For a plain load that turned out only to start a compare-and-swap loop.
Finding as_seed_note(Finding finding);

}  // namespace spanlab::observers
