// Every thread carries the length of the longest chain that ends in it. Its own steps lengthen the chain; a barrier,
// a shuffle or a flag hands it the longer of its own and another's. The span is the longest at the end.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "observers/counters/counters.hpp"
#include "observers/counters/write_queues.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

enum Chain : std::uint8_t { of_work, of_instructions, with_queues, chain_count };
using Lengths = std::array<std::uint32_t, chain_count>;

/// A lane's length is the warp's common part plus its own. Lanes mostly keep in step, and then only the first changes.
struct WarpChains {
  Lengths common{};
  std::array<bool, chain_count> lanes_differ{};
  std::uint32_t simd_steps = 0;
  std::uint64_t steps_seen = 0;
  bool has_fenced = false;
  std::array<PerLane<std::uint32_t>, chain_count> own_parts;  ///< valid where lanes differ

  void restart() {
    common = {};
    lanes_differ = {};
    simd_steps = 0;
    steps_seen = 0;
    has_fenced = false;
  }

  PerLane<std::uint32_t>& own(std::size_t chain) {
    if (!std::exchange(lanes_differ[chain], true)) Words(0).store(own_parts[chain].data());
    return own_parts[chain];
  }

  void lengthen(std::size_t chain, std::uint32_t steps, LaneMask lanes) {
    if (lanes == all_lanes) {
      common[chain] += steps;
    } else {
      add_to_lanes(own(chain), steps, lanes);
    }
  }

  /// Makes each lane's chain at least as long as the length given for it.
  void raise(std::size_t chain, const Words& lengths, LaneMask lanes) {
    const Words mine = lanes_differ[chain] ? Words::load(own_parts[chain].data()) + common[chain] : common[chain];
    const LaneMask shorter = lanes & where_below(mine, lengths);
    if (shorter != 0) (lengths - common[chain]).store(own(chain).data(), shorter);
  }

  void extend(Lengths& longest, LaneMask lanes) const {
#pragma GCC unroll 3
    for (std::size_t chain = 0; chain < chain_count; ++chain) {
      longest[chain] =
          std::max(longest[chain], common[chain] + (lanes_differ[chain] ? largest(own_parts[chain], lanes) : 0));
    }
  }

  /// `longest` must have been extended by these lanes.
  void level(const Lengths& longest, LaneMask lanes) {
    if (lanes == all_lanes) {
      common = longest;
      lanes_differ = {};
      return;
    }
    for (std::size_t chain = 0; chain < chain_count; ++chain) raise(chain, longest[chain], lanes);
  }
};

LaneMask lanes_equal(const Registers& registers, Slot a, Slot b) {
  if (a.bytes != sizeof(std::uint64_t)) {
    return where_equal(Words::load(registers.row<std::uint32_t>(a)), Words::load(registers.row<std::uint32_t>(b)));
  }
  const auto* first = registers.row<std::uint64_t>(a);
  const auto* second = registers.row<std::uint64_t>(b);
  return where_equal(Words::halves<0>(first), Words::halves<0>(second)) &
         where_equal(Words::halves<1>(first), Words::halves<1>(second));
}

class ChainCounter : public Observer {
 public:
  ChainCounter(Counts& launch, std::vector<Application>& applications, std::size_t traced)
      : launch_(launch), applications_(applications), traced_(traced) {}
  [[nodiscard]] Interests interests() const override {
    return {.global = true, .shared = true, .warps = true, .paths = true};
  }

  void on_launch_end(const Grid& /*grid*/) override {
    queues_.finish(launch_);
    if (!flags_.empty()) flags_ = {};
    if (!ended_phases_.empty()) ended_phases_ = {};
    grid_phases_ = {};
  }

  void on_block_begin(const Block& block) override {
    if (warps_.size() <= block.warps.back().slot) warps_.resize(block.warps.back().slot + 1);
    for (const Warp& warp : block.warps) warps_[warp.slot].restart();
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
    const LaneMask working = working_lanes(operands, registers, lanes);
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
    chains.lengthen(of_work, 1, working);
  }

  void on_exchange(const Exchange& exchange) override {
    WarpChains& chains = catch_up(exchange.warp);
    if (is_shuffle(exchange.op)) {
      for (std::size_t chain = 0; chain < chain_count; ++chain) {
        if (!chains.lanes_differ[chain]) continue;
        PerLane<std::uint32_t>& lengths = chains.own_parts[chain];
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
      chains.level(longest, group);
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
    for (const auto& [warp, path] : barrier.arrivals) warps_[warp->slot].level(longest, path.lanes);
  }

  void on_phase_end(const Access& arrival, unsigned lane) override {
    ended_phases_[address_of(arrival, lane)] = flags_[address_of(arrival, lane)];
  }

  void on_access(const Access& access) override {
    if (access.instruction.memory.order != Order::plain) pass_through_flags(access);
    if (access.window == Window::global && access.writes()) join_queues(access);
  }

 private:
  /// A write ends no sooner than its place in the queue. Adding the wait instead would depend on the schedule.
  [[gnu::noinline]] void join_queues(const Access& access) {
    WarpChains& chains = catch_up(access.warp);
    chains.raise(with_queues, Words::load(queues_.enqueue(access).data()), access.lanes);
  }

  WarpChains& catch_up(const Warp& warp) {
    WarpChains& chains = warps_[warp.slot];
    const auto steps = static_cast<std::uint32_t>(warp.steps - chains.steps_seen);
    const LaneMask lanes = warp.running.lanes;
    chains.steps_seen = warp.steps;
    launch_.warp_instructions += steps;
    launch_.instructions += std::uint64_t{steps} * lane_count(lanes);
    chains.lengthen(of_instructions, steps, lanes);
    chains.lengthen(with_queues, steps, lanes);
    return chains;
  }

  static Address address_of(const Access& access, unsigned lane) {
    if (access.allocation != nullptr) return access.allocation->address + access.offsets[lane];
    return window_base(Window::shared) + (access.warp.block->number << shared_address::variable_shift) +
           access.offsets[lane];
  }

  /// A wait takes the chains of its own phase alone. A quick thread may have arrived for the next one already.
  void pass_through_phase(const Access& access) {
    const bool is_of_grid = access.is_at_grid_barrier();
    WarpChains& chains = catch_up(access.warp);
    auto& cells = access.writes() ? flags_ : ended_phases_;
    for (const unsigned lane : EachLane{access.lanes}) {
      Lengths& phase =
          is_of_grid ? grid_phases_[access.warp.block->grid_arrivals % 2] : cells[address_of(access, lane)];
      if (access.writes()) {
        chains.extend(phase, lane_bit(lane));
      } else {
        for (std::size_t chain = 0; chain < chain_count; ++chain) chains.raise(chain, phase[chain], lane_bit(lane));
      }
    }
  }

  /// A counter or a histogram's bin is no flag: its updates could come in any order, and only the queued span has them.
  [[gnu::noinline]] void pass_through_flags(const Access& access) {
    const MemoryForm& form = access.instruction.memory;
    if (form.is_barrier || access.is_at_grid_barrier()) {
      pass_through_phase(access);
      return;
    }
    const bool is_flag = access.instruction.opcode != Opcode::atomic || form.atomic == AtomicOp::exchange ||
                         form.order != Order::relaxed || warps_[access.warp.slot].has_fenced;
    if (!is_flag && !form.polls) return;
    WarpChains& chains = catch_up(access.warp);
    for (const unsigned lane : EachLane{access.instruction.results().empty() ? 0 : access.lanes}) {
      const auto flag = flags_.find(address_of(access, lane));
      for (std::size_t chain = 0; chain < chain_count && flag != flags_.end(); ++chain)
        chains.raise(chain, flag->second[chain], lane_bit(lane));
    }
    for (const unsigned lane : EachLane{is_flag && access.writes() ? access.lanes : 0}) {
      chains.extend(flags_[address_of(access, lane)], lane_bit(lane));
    }
  }

  Counts& launch_;
  std::vector<Application>& applications_;
  std::size_t traced_;
  std::vector<WarpChains> warps_;  ///< by slot
  std::unordered_map<Address, Lengths> flags_;
  std::unordered_map<Address, Lengths> ended_phases_;  ///< of each `mbarrier`, whose arrivals are among the flags
  std::array<Lengths, 2> grid_phases_{};               ///< the odd and the even ones
  WriteQueues queues_;
};

}  // namespace

LaneMask working_lanes(std::span<const Slot> operands, const Registers& registers, LaneMask lanes) {
  return lanes & ~lanes_equal(registers, operands[0], operands[2]) & ~lanes_equal(registers, operands[1], operands[2]);
}

std::unique_ptr<Observer> make_chain_counter(Counts& launch, std::vector<Application>& applications,
                                             std::size_t traced) {
  return std::make_unique<ChainCounter>(launch, applications, traced);
}

}  // namespace spanlab::observers
