/// @file
/// One block's plain reads, since its last barrier, of cells whose history already holds two of its readers.
///
/// Most such cells are not written before the next barrier. So a read is only appended, for a whole warp at once, and
/// the log is sorted by cell when a write first asks.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/race/history.hpp"

namespace spanlab::observers {

class ReadLog {
 public:
  /// `synced` is the time of the block's last barrier. All that is older is forgotten.
  void add(const emulator::Access& access, const Record& lane_0, emulator::LaneMask lanes, Time synced);
  [[nodiscard]] bool has_reads_since(Time synced) const { return synced == synced_; }
  /// Removes and returns the reads of these bytes, latest first, for a write to be checked against. What is ordered
  /// after that write is then ordered after them too.
  std::vector<Record> take(const emulator::Allocation* allocation, std::uint32_t offset, std::uint32_t bytes);

 private:
  struct WarpRead {
    Record lane_0;
    const emulator::Allocation* allocation;
    std::uint32_t bytes;
    emulator::LaneMask lanes;
    emulator::PerLane<std::uint32_t> offsets;
  };
  struct LaneRead {
    Record record;
    std::uint32_t offset;
    std::uint32_t bytes;
  };

  Time synced_ = 0;
  std::size_t count_ = 0;  ///< of warps' reads, sorted or not
  std::vector<WarpRead> unsorted_;
  std::unordered_map<emulator::Address, std::vector<LaneRead>> by_piece_;
};

}  // namespace spanlab::observers
