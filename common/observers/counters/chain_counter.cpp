// Every thread carries the length of the longest chain that ends in it. Its own steps lengthen the chain; a barrier,
// a shuffle or a flag hands it the longer of its own and another's. The span is the longest at the end.
#include <algorithm>
#include <unordered_map>

#include "observers/counters/counters.hpp"
#include "observers/counters/write_queues.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

enum Chain : std::uint8_t { of_work, of_instructions, with_queues, chain_count };
using Lengths = std::array<std::uint32_t, chain_count>;

struct WarpChains {
  std::array<PerLane<std::uint32_t>, chain_count> lengths{};
  /// Instructions that all 32 lanes have run and `lengths` does not have yet, which saves adding to each at every
  /// branch.
  std::uint32_t common_steps = 0;
  std::uint64_t steps_seen = 0;
  std::uint32_t simd_steps = 0;
  bool has_fenced = false;

  [[nodiscard]] std::uint32_t bias(std::size_t chain) const { return chain == of_work ? 0 : common_steps; }

  void extend(Lengths& longest, LaneMask lanes) const {
    for (std::size_t chain = 0; chain < chain_count; ++chain) {
      longest[chain] = std::max(longest[chain], largest(lengths[chain], lanes) + bias(chain));
    }
  }

  void join(const Lengths& others, LaneMask lanes) {
    for (std::size_t chain = 0; chain < chain_count; ++chain) {
      const std::uint32_t other = others[chain] - std::min(others[chain], bias(chain));
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        lengths[chain][lane] = std::max(lengths[chain][lane], (lanes & lane_bits[lane]) != 0 ? other : 0);
      }
    }
  }
};

template <class T>
LaneMask lanes_with_identity(const Registers& registers, std::span<const Slot> operands) {
  const T* left = registers.row<T>(operands[0]);
  const T* right = registers.row<T>(operands[1]);
  const T* identity = registers.row<T>(operands[2]);
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    lanes |= lane_bits[lane] & (left[lane] == identity[lane] ? all_lanes : 0);
    lanes |= lane_bits[lane] & (right[lane] == identity[lane] ? all_lanes : 0);
  }
  return lanes;
}

class ChainCounter : public Observer {
 public:
  ChainCounter(Counts& launch, std::vector<Application>& applications, std::size_t traced)
      : launch_(launch), applications_(applications), traced_(traced) {}

  void on_launch_end(const Grid& /*grid*/) override {
    queues_.finish(launch_);
    if (!flags_.empty()) flags_ = {};
  }

  void on_block_begin(const Block& block) override {
    if (warps_.size() <= block.warps.back().slot) warps_.resize(block.warps.back().slot + 1);
    for (const Warp& warp : block.warps) warps_[warp.slot] = {};
  }

  void on_block_end(const Block& block) override {
    Lengths longest{};
    for (const Warp& warp : block.warps) {
      warps_[warp.slot].extend(longest, all_lanes);
      raise_to(launch_.warp_steps, warps_[warp.slot].simd_steps);
    }
    raise_to(launch_.span, longest[of_work]);
    raise_to(launch_.instruction_span, longest[of_instructions]);
    raise_to(launch_.queued_span, longest[with_queues]);
  }

  void on_path_end(const Warp& warp) override { catch_up(warp); }
  void on_fence(const Warp& warp, LaneMask /*lanes*/) override { warps_[warp.slot].has_fenced = true; }

  void on_application(const Warp& warp, const Registers& registers, LaneMask lanes) override {
    const std::span<const Slot> operands = warp.running.site().instruction().sources();
    const LaneMask working =
        lanes & ~(operands[0].bytes == sizeof(std::uint64_t) ? lanes_with_identity<std::uint64_t>(registers, operands)
                                                             : lanes_with_identity<std::uint32_t>(registers, operands));
    launch_.applications += lane_count(lanes);
    if (working == 0) return;
    WarpChains& chains = warps_[warp.slot];
    for (const unsigned lane : EachLane{applications_.size() < traced_ ? working : 0}) {
      applications_.push_back({static_cast<std::uint32_t>(warp.block->number), warp.thread(lane), chains.simd_steps,
                               registers.get(operands[0], lane), registers.get(operands[1], lane),
                               warp.running.site().user_place().line});
    }
    launch_.work += lane_count(working);
    ++launch_.simd_steps;
    ++chains.simd_steps;
    add_to_lanes(chains.lengths[of_work], 1, working);
  }

  void on_exchange(const Exchange& exchange) override {
    WarpChains& chains = catch_up(exchange.warp);
    if (is_shuffle(exchange.op)) {
      for (PerLane<std::uint32_t>& lengths : chains.lengths) {
        PerLane<std::uint32_t> joined;
        for (unsigned lane = 0; lane < warp_size; ++lane)
          joined[lane] = std::max(lengths[lane], lengths[exchange.source[lane]]);
        assign_lanes(lengths.data(), joined.data(), exchange.lanes);
      }
      return;
    }
    for (LaneMask rest = exchange.lanes; rest != 0;) {
      const LaneMask group = exchange.warp.members[first_lane(rest)] & exchange.lanes;
      Lengths longest{};
      chains.extend(longest, group);
      chains.join(longest, group);
      rest &= ~group;
    }
  }

  void on_barrier(const Block& block, const Barrier& barrier) override {
    Lengths longest{};
    for (const auto& [warp, path] : barrier.arrivals) warps_[warp->slot].extend(longest, path.lanes);
    // What threads wrote before they exited is read after the barrier too.
    if (barrier.expected_threads == 0 && block.live_threads != block.grid->threads_per_block()) {
      for (const Warp& warp : block.warps) warps_[warp.slot].extend(longest, all_lanes);
    }
    for (const auto& [warp, path] : barrier.arrivals) warps_[warp->slot].join(longest, path.lanes);
  }

  void on_access(const Access& access) override {
    if (access.instruction.memory.order != Order::plain) pass_through_flags(access);
    if (!access.writes() || access.window != Window::global) return;
    // A write ends no sooner than its place in the queue. Adding the wait instead would depend on the schedule.
    WarpChains& chains = catch_up(access.warp);
    const PerLane<std::uint32_t> places = queues_.enqueue(access);
    PerLane<std::uint32_t>& lengths = chains.lengths[with_queues];
    const std::uint32_t bias = chains.common_steps;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      lengths[lane] = std::max(lengths[lane] + bias, places[lane]) - bias;
  }

 private:
  WarpChains& catch_up(const Warp& warp) {
    WarpChains& chains = warps_[warp.slot];
    const auto steps = static_cast<std::uint32_t>(warp.steps - chains.steps_seen);
    const LaneMask lanes = warp.running.lanes;
    chains.steps_seen = warp.steps;
    launch_.warp_instructions += steps;
    launch_.instructions += std::uint64_t{steps} * lane_count(lanes);
    if (lanes == all_lanes) {
      chains.common_steps += steps;
    } else {
      add_to_lanes(chains.lengths[of_instructions], steps, lanes);
      add_to_lanes(chains.lengths[with_queues], steps, lanes);
    }
    return chains;
  }

  /// A counter or a histogram's bin is no flag: its updates could come in any order, and only the queued span has them.
  void pass_through_flags(const Access& access) {
    const MemoryForm& form = access.instruction.memory;
    const bool is_flag = access.instruction.opcode != Opcode::atomic || form.atomic == AtomicOp::exchange ||
                         form.order != Order::relaxed || warps_[access.warp.slot].has_fenced;
    if (!is_flag && !form.polls) return;
    WarpChains& chains = catch_up(access.warp);
    const Address base =
        access.allocation != nullptr
            ? access.allocation->address
            : window_base(Window::shared) + (access.warp.block->number << shared_address::variable_shift);
    for (const unsigned lane : EachLane{access.instruction.results().empty() ? 0 : access.lanes}) {
      const auto flag = flags_.find(base + access.offsets[lane]);
      if (flag != flags_.end()) chains.join(flag->second, lane_bit(lane));
    }
    for (const unsigned lane : EachLane{is_flag && access.writes() ? access.lanes : 0}) {
      chains.extend(flags_[base + access.offsets[lane]], lane_bit(lane));
    }
  }

  Counts& launch_;
  std::vector<Application>& applications_;
  std::size_t traced_;
  std::vector<WarpChains> warps_;  ///< by slot
  std::unordered_map<Address, Lengths> flags_;
  WriteQueues queues_;
};

}  // namespace

std::unique_ptr<Observer> make_chain_counter(Counts& launch, std::vector<Application>& applications,
                                             std::size_t traced) {
  return std::make_unique<ChainCounter>(launch, applications, traced);
}

}  // namespace spanlab::observers
