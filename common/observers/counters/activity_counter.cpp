#include <numeric>

#include "observers/counters/counters.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

class ActivityCounter : public Observer {
 public:
  explicit ActivityCounter(Counts& launch) : launch_(launch) {}
  [[nodiscard]] Interests interests() const override { return {.global = true, .shared = true, .warps = true}; }

  void on_launch_begin(const Grid& grid) override {
    launch_.launches = 1;
    launch_.blocks = grid.launch.grid.count();
    launch_.warps = launch_.blocks * grid.warps_per_block();
    launch_.threads = launch_.blocks * grid.threads_per_block();
    launch_.shared_bytes = grid.kernel.info.static_shared_bytes + grid.launch.dynamic_shared_bytes;
    launch_.occupancy = occupancy_of(grid);
  }

  void on_block_begin(const Block& block) override {
    if (warps_.size() <= block.warps.back().slot) warps_.resize(block.warps.back().slot + 1);
    for (const Warp& warp : block.warps) warps_[warp.slot] = {};
  }

  void on_block_end(const Block& block) override {
    std::uint64_t block_writes = 0;
    std::uint64_t block_read_bytes = 0;
    for (const Warp& warp : block.warps) {
      const Threads& threads = warps_[warp.slot];
      const std::uint32_t warp_writes = std::accumulate(threads.writes.begin(), threads.writes.end(), 0U);
      raise_to(launch_.thread_read_bytes, largest(threads.read_bytes));
      raise_to(launch_.thread_writes, largest(threads.writes));
      raise_to(launch_.warp_writes, warp_writes);
      launch_.flops += warp.flops;
      block_writes += warp_writes;
      block_read_bytes = std::accumulate(threads.read_bytes.begin(), threads.read_bytes.end(), block_read_bytes);
    }
    raise_to(launch_.block_writes, block_writes);
    raise_to(launch_.block_read_bytes, block_read_bytes);
  }

  void on_barrier(const Block& /*block*/, const Barrier& /*barrier*/) override { ++launch_.barriers; }

  void on_exchange(const Exchange& exchange) override {
    if (exchange.op != ExchangeOp::sync) ++(is_shuffle(exchange.op) ? launch_.shuffles : launch_.votes);
  }

  void on_access(const Access& access) override {
    if (access.is_constant()) return;
    const Instruction& instruction = access.instruction;
    const std::uint64_t lanes = lane_count(access.lanes);
    const bool is_shared = access.window == Window::shared;
    if (instruction.opcode == Opcode::load) {
      (is_shared ? launch_.shared_reads : launch_.global_reads) += lanes;
    } else if (instruction.opcode == Opcode::store) {
      (is_shared ? launch_.shared_writes : launch_.global_writes) += lanes;
    } else {
      (is_shared ? launch_.shared_atomics : launch_.global_atomics) += lanes;
      if (instruction.memory.atomic == AtomicOp::compare) launch_.compare_and_swaps += lanes;
    }
    if (!is_shared) count_for_threads(access);
  }

 private:
  [[gnu::noinline]] void count_for_threads(const Access& access) {
    const Instruction& instruction = access.instruction;
    const std::uint64_t lanes = lane_count(access.lanes);
    Threads& threads = warps_[access.warp.slot];
    if (access.writes()) {
      add_to_lanes(threads.writes, 1, access.lanes);
    } else {
      add_to_lanes(threads.read_bytes, instruction.memory.used_bytes, access.lanes);
    }
    if (access.allocation->info.host_storage != nullptr) {
      (access.writes() ? launch_.bytes_to_host : launch_.bytes_from_host) += lanes * instruction.memory.used_bytes;
    }
  }

  /// Each thread's use of global memory.
  struct Threads {
    PerLane<std::uint32_t> read_bytes{};
    PerLane<std::uint32_t> writes{};
  };

  Counts& launch_;
  std::vector<Threads> warps_;  ///< by slot
};

}  // namespace

std::uint64_t occupancy_of(const Grid& grid) {
  constexpr std::uint64_t percent = 100;
  const std::uint64_t resident_blocks = blocks_per_multiprocessor(
      grid.threads_per_block(), grid.kernel.info.static_shared_bytes + grid.launch.dynamic_shared_bytes);
  return percent * resident_blocks * grid.warps_per_block() * warp_size / h100::max_threads_per_multiprocessor;
}

std::unique_ptr<Observer> make_activity_counter(Counts& launch) { return std::make_unique<ActivityCounter>(launch); }

}  // namespace spanlab::observers
