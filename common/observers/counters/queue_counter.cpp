// Stores and atomics as the L2 cache sees them, once the compiler and the warp have merged what they can.
#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "observers/counters/counters.hpp"
#include "observers/counters/dependences.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

/// Atomics on so many adjacent bytes share one queue.
constexpr Address atomic_queue_bytes = 512;

/// Queues by number, for one launch.
class Queues {
 public:
  void join(Address queue, std::uint64_t turns, std::uint64_t& longest) { raise_to(longest, lengths_[queue] += turns); }
  void clear() {
    if (!lengths_.empty()) lengths_ = Lengths();
  }

 private:
  using Lengths = std::unordered_map<Address, std::uint64_t>;
  Lengths lengths_;
};

class QueueCounter : public Observer {
 public:
  explicit QueueCounter(Counts& launch) : launch_(launch) {}
  [[nodiscard]] Interests interests() const override { return {.global = true}; }

  void on_launch_end(const Grid& /*grid*/) override {
    for (Queues* queues : {&stores_, &atomics_, &swaps_}) queues->clear();
  }

  void on_block_begin(const Block& block) override {
    if (has_loaded_.size() <= block.warps.back().slot) has_loaded_.resize(block.warps.back().slot + 1);
    for (const Warp& warp : block.warps) has_loaded_[warp.slot] = false;
    if (first_queues_.size() <= block.slot) first_queues_.resize(block.slot + 1);
    first_queues_[block.slot] = {};
  }

  /// On sorted input, neighbouring blocks wait in one queue, and the other queues stand empty until their turn.
  void on_block_end(const Block& block) override {
    const FirstQueue& first = first_queues_[block.slot];
    if (first.turns > 0 && first.queue == std::exchange(last_queue_, first.queue)) launch_.hot_run_turns += first.turns;
  }

  void on_access(const Access& access) override {
    if (access.is_constant()) return;
    if (!access.writes()) {
      has_loaded_[access.warp.slot] = true;
      return;
    }
    if (access.instruction.opcode == Opcode::store) {
      // L1 merges stores to one line until a load comes between them.
      if (!has_loaded_[access.warp.slot]) return;
      has_loaded_[access.warp.slot] = false;
      stores_.join(address_of(access, first_lane(access.lanes)) / line_bytes, 1, launch_.hot_store_turns);
      return;
    }
    count_turns(access, is_merged(access) ? lane_bit(first_lane(access.lanes)) : access.lanes);
    if (access.instruction.memory.atomic == AtomicOp::compare) count_swaps(access);
  }

 private:
  /// Where a block's first atomic went, and how many turns the block has taken there.
  struct FirstQueue {
    Address queue = 0;
    std::uint64_t turns = 0;
  };

  static Address address_of(const Access& access, unsigned lane) {
    return access.allocation->address + access.offsets[lane];
  }

  /// Where ptxas sees that the lanes share an address, it combines their integers and has one lane do the atomic.
  bool is_merged(const Access& access) {
    const MemoryForm& form = access.instruction.memory;
    const bool is_real = form.type == ptx::Type::f32 || form.type == ptx::Type::f64;
    return !is_real && form.atomic != AtomicOp::exchange && form.atomic != AtomicOp::compare &&
           dependences_.at(access.warp.running.site()).has_uniform_address;
  }

  /// A sector takes as many turns as its most wanted word has lanes.
  void count_turns(const Access& access, LaneMask lanes) {
    PerLane<Address> storage;
    std::size_t count = 0;
    for (const unsigned lane : EachLane{lanes}) storage[count++] = address_of(access, lane);
    const std::span<Address> addresses(storage.data(), count);
    std::ranges::sort(addresses);
    std::uint64_t on_word = 0;
    std::uint64_t turns = 0;
    for (std::size_t i = 0; i < count; ++i) {
      on_word = i > 0 && addresses[i] == addresses[i - 1] ? on_word + 1 : 1;
      turns = std::max(turns, on_word);
      if (i + 1 < count && addresses[i + 1] / sector_bytes == addresses[i] / sector_bytes) continue;
      launch_.atomic_turns += turns;
      const Address queue = addresses[i] / atomic_queue_bytes;
      atomics_.join(queue, turns, launch_.hot_atomic_turns);
      FirstQueue& first = first_queues_[access.warp.block->slot];
      if (first.turns == 0 || first.queue == queue) first = {queue, first.turns + turns};
      turns = 0;
    }
  }

  /// Of the lanes that expect what a word holds, the first changes it and the others fail.
  void count_swaps(const Access& access) {
    const std::size_t bytes = access.instruction.memory.value_bytes;
    PerLane<std::uint32_t> changed;
    std::size_t count = 0;
    for (const unsigned lane : EachLane{access.lanes}) {
      const std::uint64_t expected = access.registers.get(access.instruction.sources()[1], lane);
      const std::span<const std::uint32_t> earlier(changed.data(), count);
      if (std::memcmp(&expected, access.storage + access.offsets[lane], bytes) != 0 ||
          std::ranges::find(earlier, access.offsets[lane]) != earlier.end()) {
        continue;
      }
      changed[count++] = access.offsets[lane];
      ++launch_.swaps;
      swaps_.join(address_of(access, lane), 1, launch_.hot_swaps);
    }
  }

  Counts& launch_;
  Dependences dependences_;
  std::vector<bool> has_loaded_;          ///< by slot: since the warp's last store
  std::vector<FirstQueue> first_queues_;  ///< by the slot of the block
  Address last_queue_ = 0;
  Queues stores_;
  Queues atomics_;
  Queues swaps_;
};

}  // namespace

std::unique_ptr<Observer> make_queue_counter(Counts& launch) { return std::make_unique<QueueCounter>(launch); }

}  // namespace spanlab::observers
