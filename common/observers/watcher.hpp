/// @file
/// The one way to put observers on a device.
#pragma once

#include <memory>
#include <optional>

#include "emulator/device.hpp"
#include "observers/observation.hpp"
#include "observers/replay/recording.hpp"

namespace spanlab::observers {

/// Watches a device from its construction to its destruction. Memory that was allocated before counts as initialised.
class Watcher {
 public:
  /// `hazard_check`, if given, sees all that the checks for hazards see. It must outlive this.
  Watcher(emulator::Device& device, const Watch& watch, emulator::Observer* hazard_check = nullptr);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  /// Forgets the counts so far. Call it once a task's buffers are in place, so that they are not its cost.
  void start_counting();
  /// Says that these bytes are a result: it is an error if any is uninitialised, and what reaches them is useful.
  void expect_initialised(emulator::Extent output);
  /// Adds a finding that the caller made, unless it repeats one.
  void report(Finding finding);

  /// Says that the next copy or fill is a further piece or row of the last.
  void continue_transfer();
  /// What a launch would count, leaving memory and the totals as they are. Nothing if it fails.
  std::optional<Counts> rehearse(const emulator::Launch& launch);

  [[nodiscard]] const Counts& last_launch() const;
  [[nodiscard]] Observation observation();
  /// Ends the recording that Watch::recorded asked for. Without one, the result is empty.
  replay::Recording take_recording();

 private:
  struct Observers;
  emulator::Device& device_;
  std::unique_ptr<Observers> observers_;
};

}  // namespace spanlab::observers
