/// @file
/// What the parts of the interpreter share while a launch runs, and what each offers the others.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulator/observer.hpp"

namespace spanlab::emulator {

/// Thrown to end a launch, once the observers have been told why.
struct Halt {
  Outcome outcome;
  bool took_long = false;  ///< it was stopped for its length, and a second run would be as long
};

/// When the scheduler gives up.
struct StepLimits {
  std::uint64_t total = 0;      ///< for Machine::steps; 0 is none
  std::uint64_t short_run = 0;  ///< for this launch, after which it is Stall::Cause::cut_short; 0 is none
};

/// What kernels have printed, and the host has not yet taken.
struct Output {
  std::string text;
  bool was_cut = false;
};

struct Machine {
  const Grid& grid;
  GlobalMemory& memory;
  std::span<Observer* const> observers;
  Output& output;
  Heap& heap;
  std::uint64_t steps = 0;
  std::span<const SharedPlace> shared_places = grid.shared;
  std::vector<Observer*> global_observers = interested_in(&Interests::global);
  std::vector<Observer*> shared_observers = interested_in(&Interests::shared);
  std::vector<Observer*> local_observers = interested_in(&Interests::local);
  std::vector<Observer*> path_observers = interested_in(&Interests::paths);
  std::vector<Observer*> warp_observers = interested_in(&Interests::warps);
  /// Counts changes to global and shared memory, and exits. While it stands still, a loop that waits will go on
  /// waiting.
  std::uint64_t progress = 0;
  /// Arrivals of blocks at the grid's barrier, over all its phases.
  std::uint64_t grid_arrivals = 0;
  /// Set when a warp has done something that other blocks may be waiting for.
  bool published = false;
  /// The scheduler would like to switch blocks just after that.
  bool stop_when_published = false;
  /// Set when a warp has drawn a further ticket: its block takes work for as long as there is some, and must give way.
  bool drew_again = false;

  template <class... Parameters, class... Arguments>
  void notify(void (Observer::*event)(Parameters...), const Arguments&... arguments) const {
    for (Observer* observer : observers) (observer->*event)(arguments...);
  }

  /// The same for the events of Interests::warps.
  template <auto event, class... Arguments>
  void notify(const Arguments&... arguments) const {
    for (Observer* observer : warp_observers) (observer->*event)(arguments...);
  }

  [[nodiscard]] bool has_grid_caught_up_with(const Block& block) const {
    return grid_arrivals >= block.grid_arrivals * grid.launch.grid.count();
  }

  void end_path(const Warp& warp) const {
    for (Observer* observer : path_observers) observer->on_path_end(warp);
  }

  [[nodiscard]] std::vector<Observer*> interested_in(bool Interests::* events) const;
  [[noreturn]] void abort(Abort::Cause cause, std::string detail, const Warp& warp, LaneMask lanes) const;
};

/// Why a warp has stopped running.
enum class Pause : std::uint8_t {
  blocked,    ///< all its lanes have exited, or wait at barriers and exchanges
  waiting,    ///< it spins, and nothing that it does will end that
  working,    ///< its time slice is over
  published,  ///< see Machine::stop_when_published
};

// interpreter.cpp
Pause run_warp(Machine& machine, Warp& warp);

// scheduler.cpp. Throws Halt. Now and then it calls `report` with the blocks that have ended and the steps so far.
using PaceReport = std::function<void(std::uint64_t ended_blocks, std::uint64_t steps)>;
void run_grid(Machine& machine, std::uint64_t seed, StepLimits limits, const PaceReport& report);

// endless.cpp
std::optional<EndlessLoop> find_endless_loop(const Block& block);

// heap.cpp. The address is 0 if the heap is full.
Address allocate_on_heap(Machine& machine, const Warp& warp, std::size_t bytes);
void free_on_heap(Machine& machine, const Warp& warp, unsigned lane, Address address);

// access.cpp
void access_memory(Machine& machine, Warp& warp, const Instruction& instruction, const Registers& registers,
                   LaneMask lanes);
/// One byte at a generic address, for the built-in functions. A bad address halts the launch.
const std::byte& byte_at(Machine& machine, const Warp& warp, unsigned lane, Address address);

// atomics.cpp. Says whether memory changed.
bool apply_atomic(const Machine& machine, const Access& access);

// calls.cpp. Each leaves the running lanes at their next instruction.
void call(Machine& machine, Warp& warp);
void return_to_caller(Warp& warp);

// builtins.cpp. False if the name is not a built-in's.
bool call_builtin(Machine& machine, const Warp& warp, const Call& call);

// exchanges.cpp
/// True if the running lanes had all they needed and may go on. Otherwise they must wait.
bool try_exchange(Machine& machine, Warp& warp, const Registers& registers);
/// Lets go of the waiting lanes whose partners have all arrived or exited.
void complete_exchanges(Machine& machine, Warp& warp);

// barriers.cpp
/// The running lanes have been put among the warp's paths.
void arrive_at_barrier(Machine& machine, Warp& warp, const Instruction& instruction, const Registers& registers);
/// Opens the barriers that were waiting only for threads that have exited.
void complete_barriers(Machine& machine, Block& block);
/// Cooperative groups' own code does the work of grid.sync(). This notes what an access to its word has meant.
void note_grid_barrier(Machine& machine, Block& block, const Access& access);

// spin.cpp
constexpr std::int32_t loops_per_slice = 2048;
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  const std::uint64_t product = (hash ^ value) * golden_ratio;
  return product ^ (product >> 32);
}
/// Call it once the read is done.
void note_poll(Warp& warp, const Access& access);
/// Ends a time slice, and says whether the warp has come back to a state that it was in with memory as it is now.
bool goes_in_circles(const Machine& machine, Warp& warp);

}  // namespace spanlab::emulator
