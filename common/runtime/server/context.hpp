/// @file
/// What the parts of the emulator's runtime share: the device, its watcher, and the state of the call in hand.
#pragma once

#include <driver_types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emulator/device.hpp"
#include "observers/watcher.hpp"
#include "runtime/control.hpp"
#include "runtime/server/host_races.hpp"
#include "runtime/server/tracer.hpp"

namespace spanlab::runtime {

/// Thrown to make the call in hand return an error.
struct CallFailed {
  cudaError_t error;
};

/// Thrown when the program cannot go on, once a finding says why.
struct ProgramStopped {};

class Context {
 public:
  explicit Context(const Setup& setup);

  emulator::Device& device() { return device_; }
  observers::Watcher& watcher() { return *watcher_; }
  HostRaces& host_races() { return host_races_; }
  Tracer& tracer() { return tracer_; }
  [[nodiscard]] const DeviceSize& device_size() const { return device_size_; }
  /// Whether launches and copies are only traced.
  [[nodiscard]] bool is_dry() const { return is_dry_; }
  /// If not, device memory is only addresses.
  [[nodiscard]] bool has_memory() const { return has_memory_; }
  /// Forgets all that has been seen, and any fault.
  void restart(const observers::Watch& watch);

  /// Notes where the next call comes from. Stops a program that has made too many.
  void enter_call(Backtrace frames);
  emulator::HostCall host_call();
  [[nodiscard]] Backtrace backtrace_of(emulator::HostCall call) const;

  /// A finding at the call in hand.
  observers::Finding finding(observers::Kind kind, std::string message, std::string advice,
                             observers::Severity severity = observers::Severity::error);
  /// Reports an error there, and fails the call.
  [[noreturn]] void reject(cudaError_t error, observers::Kind kind, std::string message, std::string advice);
  /// Reports that `what` is not supported, and stops the program.
  [[noreturn]] void refuse(const std::string& what);

  /// Takes in how some work ended. As on a GPU, a kernel's fault shows only when the host next waits; from then on it
  /// fails every call.
  void absorb(emulator::Outcome outcome);
  /// Work that is asked for after a fault is dropped.
  [[nodiscard]] bool has_fault() const { return fault_ != cudaSuccess; }
  void fail_if_broken() const;
  void clear_fault();

  /// Both fail the call if there has been a fault.
  void host_waits(emulator::Device::Mark mark);
  void host_waits_for_all();
  bool serve(const call::TouchSharedMemory& touch);
  Nothing serve(const call::EndTouch& request);
  [[nodiscard]] DeviceSize serve(const call::DescribeDevice&) const { return device_size_; }
  Nothing serve(const order::StartTrace& order);
  Trace serve(const order::TakeTrace&) { return tracer_.finish(); }

  /// For the reply to the call in hand. What kernels print goes with it once the host has waited for them.
  Status take_status(cudaError_t error);

 private:
  void finish_waiting();

  emulator::Device device_;
  HostRaces host_races_;
  std::optional<observers::Watcher> watcher_;
  Tracer tracer_;
  DeviceSize device_size_;
  bool is_dry_;
  bool has_memory_;

  std::uint64_t call_limit_;
  std::uint64_t calls_ = 0;
  Backtrace frames_;
  std::map<Backtrace, emulator::HostCall> host_calls_;
  std::vector<const Backtrace*> backtraces_;  ///< by host call, from 1

  cudaError_t fault_ = cudaSuccess;
  bool fault_is_known_ = false;
  std::uint64_t calls_since_fault_ = 0;
  std::string printed_;
};

}  // namespace spanlab::runtime
