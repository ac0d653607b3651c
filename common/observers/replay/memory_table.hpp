/// @file
/// Enters memories into a recording, with what the host puts there.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/replay/recording.hpp"

namespace spanlab::replay {

class MemoryTable {
 public:
  /// What the host writes is kept up to `most_bytes` in all.
  MemoryTable(Recording& recording, std::size_t most_bytes) : recording_(recording), room_(most_bytes) {}

  /// Returns how much this table has added to the recording.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  Index add_allocation(const emulator::Allocation& allocation);
  void remove(const emulator::Allocation& allocation) { host_visible_.erase(allocation.id); }
  /// A transfer is announced before it is done, so its bytes are read by the next call of finish_transfer().
  void begin_transfer(const emulator::Transfer& transfer);
  void finish_transfer();

  /// Records what the host has changed unseen, and returns the launch's pointers.
  std::vector<Pointer> begin_launch(const emulator::Grid& grid);
  void end_launch();
  void add_shared_variables(const emulator::Grid& grid, Index block);

  /// Returns the memory that an access of a recorded warp lies in, and how far behind Access::storage that starts.
  Place memory_of(const emulator::Access& access, Index warp);
  Index memory_of(const emulator::Allocation& allocation);

 private:
  /// Memory that the host can write without a transfer.
  struct HostVisible {
    const emulator::Allocation* allocation = nullptr;
    std::vector<std::byte> known;  ///< what the recording says that it holds; empty before the first launch
  };

  Index add_memory(Memory memory);
  /// Returns nothing if there is no room.
  std::vector<std::byte> kept(const std::byte* first, std::size_t count);
  void add_transfer(Transfer transfer);
  void add_unseen_writes(const HostVisible& watched);

  Recording& recording_;
  std::size_t room_;
  std::size_t bytes_ = 0;
  std::unordered_map<std::uint32_t, Index> allocations_;  ///< by id
  std::map<std::uint32_t, HostVisible> host_visible_;     ///< by id
  const emulator::Allocation* transfer_target_ = nullptr;
  emulator::Address kernel_parameters_ = 0;
};

}  // namespace spanlab::replay
