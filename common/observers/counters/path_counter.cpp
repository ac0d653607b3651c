// How long a block lives when nothing else competes with it: the instructions and waits of its slowest warp, from
// barrier to barrier. The launch's longest path also goes from block to block, through the flags that they wait for.
#include <algorithm>
#include <optional>
#include <utility>

#include "observers/counters/counters.hpp"
#include "observers/counters/dependences.hpp"
#include "observers/counters/hand_overs.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

/// The round trip that a warp began last. Loads join it until one needs its result.
struct Trip {
  const Context* context = nullptr;
  std::uint32_t pc = 0;
  std::uint32_t depth = 0;
  Waits::Kind wait = Waits::step;  ///< that of its slowest load
  bool holds_two_rounds = false;
  unsigned loads = 1;

  void take(Site site, std::uint32_t load_depth, bool may_overlap, Waits::Kind load_wait, Waits& waits) {
    const bool came_round = site.pc <= pc;
    const bool overlaps = came_round && may_overlap && load_depth == depth && !holds_two_rounds;
    pc = site.pc;
    // Each load in flight needs a register, and ptxas spends only so many on them.
    constexpr unsigned most_loads = 16;
    if (site.context != context || load_depth > depth || (came_round && !overlaps) || ++loads > most_loads) {
      *this = {site.context, site.pc, load_depth, load_wait};
      ++waits[wait];
      return;
    }
    holds_two_rounds = holds_two_rounds || overlaps;
    if (load_wait <= wait) return;
    --waits[std::exchange(wait, load_wait)];
    ++waits[wait];
  }
};

/// A GPU keeps the same word of a warp's 32 stacks in one line, so lanes with different indices take a pass each.
void count_local(const Access& access, Counts& launch) {
  constexpr std::uint32_t word_bytes = 4;
  constexpr unsigned lanes_in_a_sector = sector_bytes / word_bytes;
  const std::uint64_t words = (access.instruction.memory.bytes + word_bytes - 1) / word_bytes;
  PerLane<std::uint32_t> storage;
  std::size_t count = 0;
  for (const unsigned lane : EachLane{access.lanes}) {
    const std::uint32_t offset = local_address::stack_offset(access.offsets[lane]);
    raise_to(launch.local_bytes, offset + access.instruction.memory.bytes);
    storage[count++] = (offset / word_bytes * line_bytes) + (lane / lanes_in_a_sector * sector_bytes);
  }
  const std::span<std::uint32_t> sectors(storage.data(), count);
  std::ranges::sort(sectors);
  for (std::size_t i = 0; i < count; ++i) {
    launch.local_sectors += i == 0 || sectors[i] != sectors[i - 1] ? words : 0;
    launch.cache_passes += i == 0 || sectors[i] / line_bytes != sectors[i - 1] / line_bytes ? words : 0;
  }
}

struct WarpPath {
  Waits waits;
  Waits for_others;  ///< what waiting for other blocks adds to them
  std::uint64_t steps_seen = 0;
  Trip global;
  Trip shared;
  std::optional<Waits> at_first_poll;  ///< until the warp touches anything but a flag
  Waits at_last_poll;
  std::optional<Address> last_polled;  ///< until the warp sets a flag
  unsigned polled_flags = 0;           ///< the most at once, in that time
  bool has_fenced = false;
};

class PathCounter : public Observer {
 public:
  explicit PathCounter(Counts& launch) : launch_(launch) {}
  [[nodiscard]] Interests interests() const override {
    return {.global = true, .shared = true, .local = true, .warps = true};
  }

  void on_launch_begin(const Grid& /*grid*/) override {
    longest_ = {};
    seen_ = {};
  }

  void on_launch_end(const Grid& /*grid*/) override { launch_.look_backs = hand_overs_.finish(); }

  void on_block_begin(const Block& block) override {
    if (warps_.size() <= block.warps.back().slot) warps_.resize(block.warps.back().slot + 1);
    for (const Warp& warp : block.warps) warps_[warp.slot] = {};
  }

  void on_block_end(const Block& block) override {
    Waits life;
    for (const Warp& warp : block.warps) {
      const WarpPath& path = catch_up(warp);
      life.keep_slower(path.waits);
      longest_.keep_slower(path.waits + path.for_others);
      launch_.divisions += warp.divisions;
      launch_.machine_steps += warp.machine_steps;
      launch_.logic_steps += warp.logic_steps;
    }
    launch_.path_steps += life[Waits::step];
    launch_.path_shared_trips += life[Waits::shared_trip];
    launch_.path_l2_trips += life[Waits::l2_trip];
    launch_.path_memory_trips += life[Waits::memory_trip];
    launch_.path_fences += life[Waits::fence];
    launch_.longest_steps = longest_[Waits::step];
    launch_.longest_shared_trips = longest_[Waits::shared_trip];
    launch_.longest_l2_trips = longest_[Waits::l2_trip];
    launch_.longest_memory_trips = longest_[Waits::memory_trip];
    launch_.longest_fences = longest_[Waits::fence];
    launch_.longest_hand_overs = longest_[Waits::hand_over];
  }

  void on_barrier(const Block& /*block*/, const Barrier& barrier) override {
    Waits own;
    Waits whole;
    for (const Arrival& arrival : barrier.arrivals) {
      const WarpPath& path = catch_up(*arrival.warp);
      own.keep_slower(path.waits);
      whole.keep_slower(path.waits + path.for_others);
    }
    const Waits for_others = whole - own;
    ++own[Waits::shared_trip];
    for (const Arrival& arrival : barrier.arrivals) {
      warps_[arrival.warp->slot] = {own, for_others, arrival.warp->machine_steps};
    }
  }

  void on_fence(const Warp& warp, LaneMask /*lanes*/) override {
    const bool is_local = warp.running.site().instruction().memory.scope == Scope::block;
    WarpPath& path = warps_[warp.slot];
    ++path.waits[is_local ? Waits::shared_trip : Waits::fence];
    path.has_fenced = true;
  }

  void on_exchange(const Exchange& exchange) override {
    if (exchange.op == ExchangeOp::sync) return;
    wait_on_chip(exchange.warp, exchange.parts.empty() ? exchange.warp.running.site() : exchange.parts.front().site());
  }

  void on_local_access(const Access& access) override {
    const std::uint64_t passes_before = launch_.cache_passes;
    count_local(access, launch_);
    seen_.passes += launch_.cache_passes - passes_before;
    if (!access.writes()) wait_on_chip(access.warp, access.warp.running.site());
  }

  /// What the other counters have just added tells where the data came from.
  void on_access(const Access& access) override {
    if (access.is_constant()) return;
    const Seen before = std::exchange(seen_, {launch_.cache_passes + launch_.shared_passes, launch_.traffic_read,
                                              launch_.footprint_read + launch_.scattered_bytes});
    WarpPath& path = warps_[access.warp.slot];
    if (access.instruction.memory.order != Order::plain) pass_through_flags(access, catch_up(access.warp));
    if (!access.instruction.memory.polls) path.at_first_poll.reset();
    path.waits[Waits::step] += static_cast<std::int64_t>(seen_.passes - before.passes) - 1;
    if (access.instruction.results().empty()) return;
    const Site site = access.warp.running.site();
    if (access.window == Window::shared) {
      wait_on_chip(access.warp, site);
      return;
    }
    const bool passes_l1 = access.instruction.memory.order != Order::plain || seen_.from_l2 != before.from_l2;
    const Waits::Kind cached = passes_l1 ? Waits::l2_trip : Waits::shared_trip;
    const Dependence& dependence = dependences_.at(site);
    path.global.take(site, dependence.global_depth, dependence.overlaps_next_round,
                     seen_.from_memory != before.from_memory ? Waits::memory_trip : cached, path.waits);
  }

 private:
  struct Seen {
    std::uint64_t passes = 0;
    std::uint64_t from_l2 = 0;
    std::uint64_t from_memory = 0;
  };

  void pass_through_flags(const Access& access, WarpPath& path) {
    const MemoryForm& form = access.instruction.memory;
    const bool is_atomic = access.instruction.opcode == Opcode::atomic;
    const bool is_global = access.window == Window::global && !access.is_at_grid_barrier();
    if (form.polls) {
      // A swap that is tried again waits for no particular block.
      const bool is_swap = is_atomic && (form.atomic == AtomicOp::compare || form.atomic == AtomicOp::exchange);
      if (is_global && !is_swap) measure_look_back(access, path);
      forget_spinning(path);
      if (is_global && !is_swap) wait_for_flags(access, path);
      path.at_last_poll = path.waits;
      return;
    }
    if (!is_global || !access.writes()) return;
    if (form.releases()) ++path.waits[Waits::fence];
    // A counter or a histogram's bin is no flag.
    if (is_atomic && form.atomic != AtomicOp::exchange && !form.releases() && !path.has_fenced) return;
    hand_overs_.set(access, path.waits + path.for_others);
    // Lanes that each set a flag have each made a look-back of their own, as those of a radix sort do.
    raise_to(launch_.look_back_flags, std::exchange(path.polled_flags, 0) / lane_count(access.lanes));
    path.last_polled.reset();
  }

  /// Notes how many flags a warp reads at once, and what it does before it reads those further back.
  void measure_look_back(const Access& access, WarpPath& path) {
    const Address cell = access.allocation->address + access.offsets[first_lane(access.lanes)];
    const std::optional<Address> before = std::exchange(path.last_polled, cell);
    const bool lanes_differ = std::ranges::count(access.offsets, access.offsets.front()) < warp_size;
    path.polled_flags = std::max(path.polled_flags, lanes_differ ? lane_count(access.lanes) : 1);
    if (!before || *before == cell) return;
    const Waits round = path.waits - path.at_last_poll;
    raise_to(launch_.look_back_trips, round[Waits::l2_trip] + round[Waits::memory_trip]);
    raise_to(launch_.look_back_fences, round[Waits::fence]);
  }

  /// How often a warp looks at flags depends on the schedule, so a run of looks counts as one.
  static void forget_spinning(WarpPath& path) {
    if (!path.at_first_poll) path.at_first_poll = path.waits;
    path.waits = *path.at_first_poll;
    path.global = path.shared = {};
  }

  void wait_for_flags(const Access& access, WarpPath& path) {
    const std::optional<Waits> set_at = hand_overs_.poll(access);
    if (set_at && set_at->length() > (path.waits + path.for_others).length()) path.for_others = *set_at - path.waits;
  }

  void wait_on_chip(const Warp& warp, Site site) {
    WarpPath& path = warps_[warp.slot];
    const Dependence& dependence = dependences_.at(site);
    path.shared.take(site, dependence.shared_depth, dependence.overlaps_next_round, Waits::shared_trip, path.waits);
  }

  WarpPath& catch_up(const Warp& warp) {
    WarpPath& path = warps_[warp.slot];
    const std::uint64_t steps = warp.machine_steps - std::exchange(path.steps_seen, warp.machine_steps);
    path.waits[Waits::step] += static_cast<std::int64_t>(steps);
    return path;
  }

  Counts& launch_;
  Dependences dependences_;
  std::vector<WarpPath> warps_;  ///< by slot
  HandOvers hand_overs_;
  Waits longest_;
  Seen seen_;
};

}  // namespace

std::unique_ptr<Observer> make_path_counter(Counts& launch) { return std::make_unique<PathCounter>(launch); }

}  // namespace spanlab::observers
