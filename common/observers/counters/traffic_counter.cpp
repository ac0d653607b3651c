#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "observers/counters/counters.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

/// The sectors that a block has touched since its last barrier. It is emptied far more often than it is filled, so
/// entries carry the round that they belong to, and emptying is starting a new round.
class SectorSet {
 public:
  void clear() {
    ++round_;
    size_ = 0;
  }

  /// Says whether the sector is new.
  bool insert(Address sector) {
    const Address group = sector / sectors_per_entry;
    if (last_ == nullptr || last_->group != group || last_->round != round_) last_ = &entry_for(group);
    const std::uint32_t bit = 1U << (sector % sectors_per_entry);
    const bool is_new = (last_->sectors & bit) == 0;
    last_->sectors |= bit;
    return is_new;
  }

 private:
  static constexpr Address sectors_per_entry = 32;

  struct Entry {
    Address group = 0;
    std::uint32_t sectors = 0;
    std::uint32_t round = 0;
  };

  Entry& entry_for(Address group) {
    if (2 * size_ >= entries_.size()) grow();
    constexpr Address golden_ratio = 0x9e3779b97f4a7c15;
    for (std::size_t place = (group * golden_ratio) >> 32;; ++place) {
      Entry& entry = entries_[place & (entries_.size() - 1)];
      if (entry.round != round_) {
        entry = {group, 0, round_};
        ++size_;
      }
      if (entry.group == group) return entry;
    }
  }

  void grow() {
    constexpr std::size_t first_size = 64;
    const std::vector<Entry> old =
        std::exchange(entries_, std::vector<Entry>(std::max(first_size, 2 * entries_.size())));
    size_ = 0;
    for (const Entry& entry : old) {
      if (entry.round == round_) entry_for(entry.group).sectors = entry.sectors;
    }
  }

  std::vector<Entry> entries_;
  Entry* last_ = nullptr;
  std::size_t size_ = 0;
  std::uint32_t round_ = 1;
};

struct BlockTraffic {
  SectorSet read;
  SectorSet written;
  std::unordered_map<Address, std::uint64_t> flags;  ///< what the block last saw in each cell that it polls
};

/// The distinct sectors of one request, counted from the start of the allocation.
class Request {
 public:
  Request(const Access& access, LaneMask lanes) {
    if (lanes == all_lanes && access.contiguous) {
      const std::uint32_t last = access.offsets.back() / sector_bytes;
      for (std::uint32_t sector = access.offsets.front() / sector_bytes; sector <= last; ++sector)
        sectors_[count_++] = sector;
      return;
    }
    bool is_sorted = true;
    for (const unsigned lane : EachLane{lanes}) {
      const std::uint32_t sector = access.offsets[lane] / sector_bytes;
      if (count_ > 0 && sector == sectors_[count_ - 1]) continue;
      is_sorted = is_sorted && (count_ == 0 || sector > sectors_[count_ - 1]);
      sectors_[count_++] = sector;
    }
    if (is_sorted) return;
    const auto listed = std::span(sectors_.data(), count_);
    std::ranges::sort(listed);
    count_ -= std::ranges::unique(listed).size();
  }

  [[nodiscard]] std::span<const std::uint32_t> sectors() const { return {sectors_.data(), count_}; }

 private:
  PerLane<std::uint32_t> sectors_;
  std::size_t count_ = 0;
};

class TrafficCounter : public Observer {
 public:
  explicit TrafficCounter(Counts& launch) : launch_(launch) {}
  [[nodiscard]] Interests interests() const override { return {.global = true}; }

  void on_block_begin(const Block& block) override {
    if (blocks_.size() <= block.slot) blocks_.resize(block.slot + 1);
    begin_phase(block);
    if (!blocks_[block.slot].flags.empty()) blocks_[block.slot].flags.clear();
  }

  void on_barrier(const Block& block, const Barrier& /*barrier*/) override { begin_phase(block); }

  void on_access(const Access& access) override {
    if (access.is_constant()) return;
    BlockTraffic& block = blocks_[access.warp.block->slot];
    Request request(access, access.lanes);
    launch_.sectors += request.sectors().size();
    if (access.instruction.memory.polls) request = Request(access, lanes_with_news(block, access));
    if (access.instruction.opcode != Opcode::store) add(block.read, access, request, launch_.traffic_read);
    if (access.writes()) add(block.written, access, request, launch_.traffic_written);
  }

 private:
  void begin_phase(const Block& block) {
    blocks_[block.slot].read.clear();
    blocks_[block.slot].written.clear();
  }

  /// Reading an unchanged flag again is free, so that traffic does not depend on how long a block had to wait.
  static LaneMask lanes_with_news(BlockTraffic& block, const Access& access) {
    LaneMask lanes = 0;
    for (const unsigned lane : EachLane{access.lanes}) {
      std::uint64_t value = 0;
      std::memcpy(&value, access.storage + access.offsets[lane], access.instruction.memory.value_bytes);
      const auto [seen, is_new] = block.flags.try_emplace(access.allocation->address + access.offsets[lane], value);
      if (is_new || std::exchange(seen->second, value) != value) lanes |= lane_bit(lane);
    }
    return lanes;
  }

  void add(SectorSet& touched, const Access& access, const Request& request, std::uint64_t& part) {
    const Address first = access.allocation->address / sector_bytes;
    std::uint64_t bytes = 0;
    for (const std::uint32_t sector : request.sectors()) bytes += touched.insert(first + sector) ? sector_bytes : 0;
    part += bytes;
    launch_.traffic += bytes;
  }

  Counts& launch_;
  std::vector<BlockTraffic> blocks_;  ///< by slot
};

}  // namespace

std::unique_ptr<Observer> make_traffic_counter(Counts& launch) { return std::make_unique<TrafficCounter>(launch); }

}  // namespace spanlab::observers
