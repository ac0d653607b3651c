/// @file
/// The observers that count. Each adds to the counts of the launch that is running.
#pragma once

#include <memory>
#include <vector>

#include "emulator/observer.hpp"
#include "emulator/words.hpp"
#include "observers/observation.hpp"

namespace spanlab::observers {

class Ledger;

/// Work, instructions, and the three spans. Records up to `traced` applications.
std::unique_ptr<emulator::Observer> make_chain_counter(Counts& launch, std::vector<Application>& applications,
                                                       std::size_t traced);
/// Sectors of global memory, by request and by block, and `for_model` by launch too.
std::unique_ptr<emulator::Observer> make_traffic_counter(Counts& launch, bool for_model);
/// The queues of global stores and atomics.
std::unique_ptr<emulator::Observer> make_queue_counter(Counts& launch);
/// The waits on each block's slowest path. It must hear of an access after the traffic and bank counters do.
std::unique_ptr<emulator::Observer> make_path_counter(Counts& launch);
/// Passes over shared memory, bank conflicts and colliding atomics.
std::unique_ptr<emulator::Observer> make_bank_counter(Counts& launch);
/// The shape of the launch, and its barriers, shuffles, loads, stores and atomics.
std::unique_ptr<emulator::Observer> make_activity_counter(Counts& launch);
/// Shares the ledger's counts out among the lines. It must hear of every event after the other counters and the ledger.
std::unique_ptr<emulator::Observer> make_line_counter(Ledger& ledger, std::vector<LineCounts>& lines);
/// Which files of libraries have code in the functions that ran.
std::unique_ptr<emulator::Observer> make_library_tracker(std::vector<LibraryUse>& uses);

/// The lanes in which an application of op is work, since neither operand is the identity.
emulator::LaneMask working_lanes(std::span<const emulator::Slot> operands, const emulator::Registers& registers,
                                 emulator::LaneMask lanes);

/// The percentage of a multiprocessor's warps that fit, registers aside.
std::uint64_t occupancy_of(const emulator::Grid& grid);

constexpr std::uint32_t sector_bytes = 32;
constexpr std::uint32_t line_bytes = 128;

/// Adds to some lanes of a row.
inline void add_to_lanes(emulator::PerLane<std::uint32_t>& row, std::uint32_t amount, emulator::LaneMask lanes) {
  using emulator::Words;
  (Words::load(row.data()) + Words::select(lanes, amount, 0)).store(row.data());
}

/// The largest value among some lanes of a row, or 0.
inline std::uint32_t largest(const emulator::PerLane<std::uint32_t>& row,
                             emulator::LaneMask lanes = emulator::all_lanes) {
  emulator::PerLane<std::uint32_t> chosen;
  emulator::Words::select(lanes, emulator::Words::load(row.data()), 0).store(chosen.data());
  std::uint32_t most = 0;
  for (const std::uint32_t value : chosen) most = value > most ? value : most;
  return most;
}

inline void raise_to(std::uint64_t& count, std::uint64_t value) { count = value > count ? value : count; }

}  // namespace spanlab::observers
