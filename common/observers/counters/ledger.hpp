/// @file
/// Adds up launches, copies and allocations. It must hear of a launch's end after the counters do.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/observation.hpp"

namespace spanlab::observers {

class Ledger : public emulator::Observer {
 public:
  /// What the counters add to.
  Counts& launch() { return launch_; }
  [[nodiscard]] const Counts& total() const { return total_; }
  [[nodiscard]] const std::vector<KernelCounts>& kernels() const { return kernels_; }

  [[nodiscard]] const Counts& last_launch() const { return last_launch_; }
  [[nodiscard]] const Counts& last_transfer() const { return last_transfer_; }
  /// The place in kernels() of the last launch's kernel.
  [[nodiscard]] std::size_t last_kernel() const { return last_kernel_; }
  /// The next transfer is a further piece or row of the last, and so no further step.
  void continue_transfer() { transfer_continues_ = true; }

  void on_allocate(const emulator::Allocation& allocation) override { total_.scratch_bytes += allocation.bytes; }
  void on_transfer(const emulator::Transfer& transfer) override;
  void on_launch_end(const emulator::Grid& grid) override;

 private:
  Counts launch_;
  Counts last_launch_;
  Counts last_transfer_;
  std::size_t last_kernel_ = 0;
  Counts total_;
  bool transfer_continues_ = false;
  std::vector<KernelCounts> kernels_;
  std::map<std::string, std::size_t> kernel_numbers_;
  std::set<emulator::StreamId> streams_;
};

}  // namespace spanlab::observers
