#include "observers/race/read_log.hpp"

#include <algorithm>

namespace spanlab::observers {

using namespace emulator;

namespace {

/// A loop without a barrier may read for ever, so a full log starts again.
constexpr std::size_t max_logged_reads = 4096;

/// Numbers the 16 bytes that hold an access. Shared offsets are small, so they meet no global address.
Address piece_of(const Allocation* allocation, std::uint32_t offset) {
  constexpr unsigned piece_shift = 4;
  return ((allocation != nullptr ? allocation->address : 0) + offset) >> piece_shift;
}

}  // namespace

void ReadLog::add(const Access& access, const Record& lane_0, LaneMask lanes, Time synced) {
  if (synced != synced_ || count_ == max_logged_reads) {
    synced_ = synced;
    count_ = 0;
    unsorted_.clear();
    if (!by_piece_.empty()) by_piece_.clear();
  }
  ++count_;
  unsorted_.push_back({lane_0, access.allocation, access.instruction.memory.used_bytes, lanes, access.offsets});
}

std::vector<Record> ReadLog::take(const Allocation* allocation, std::uint32_t offset, std::uint32_t bytes) {
  for (const WarpRead& read : unsorted_) {
    for (const unsigned lane : EachLane{read.lanes}) {
      Record record = read.lane_0;
      record.thread_and_traits += lane;
      by_piece_[piece_of(read.allocation, read.offsets[lane])].push_back({record, read.offsets[lane], read.bytes});
    }
  }
  unsorted_.clear();

  std::vector<Record> taken;
  const auto piece = by_piece_.find(piece_of(allocation, offset));
  if (piece == by_piece_.end()) return taken;
  std::erase_if(piece->second, [&](const LaneRead& read) {
    const bool overlaps = read.offset < offset + bytes && offset < read.offset + read.bytes;
    if (overlaps) taken.push_back(read.record);
    return overlaps;
  });
  std::ranges::reverse(taken);
  return taken;
}

}  // namespace spanlab::observers
