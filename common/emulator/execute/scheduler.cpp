// Decides which block and which warp runs next. The choices come from a seed, so that one seed gives one run.
//
// Blocks start in the order of their numbers, as on a GPU. A block runs until it ends or waits, but is sometimes held
// back at its start or just after it has told other blocks something, while later ones overtake it. That is what makes
// a look-back meet unfinished tiles. Blocks that keep drawing tickets take turns, so that they share the work as on a
// GPU.
#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

/// More are started only when these all wait, up to as many as an H100 holds.
constexpr std::size_t usual_resident_blocks = 48;
constexpr unsigned holds_per_block = 3;
/// A hang is called when every warp has only repeated itself for this many rounds and this many instructions.
constexpr std::uint64_t rounds_before_hang = 2048;
constexpr std::uint64_t steps_before_hang = std::uint64_t{1} << 21;
/// A loop that neither repeats a state nor writes anything is given this long.
constexpr std::uint64_t steps_without_progress = std::uint64_t{1} << 30;
constexpr std::uint64_t steps_between_reports = std::uint64_t{1} << 20;
/// A launch is first examined after this many steps: for an endless loop, and for a size that is out of reach.
constexpr std::uint64_t steps_before_examination = std::uint64_t{1} << 24;

std::uint64_t steps_of(const Block& block) {
  return std::transform_reduce(block.warps.begin(), block.warps.end(), std::uint64_t{0}, std::plus{},
                               [](const Warp& warp) { return warp.steps; });
}

/// Whether every warp that can run is spinning on an `mbarrier`.
bool waits_for_itself(const Block& block) {
  return std::ranges::all_of(block.warps, [](const Warp& warp) {
    const Site site = warp.spin.site;
    return std::ranges::count(warp.paths, Path::State::ready, &Path::state) == 0 ||
           (site.context != nullptr && site.instruction().memory.is_barrier);
  });
}

class Scheduler {
 public:
  Scheduler(Machine& machine, std::uint64_t seed, StepLimits limits, const PaceReport& report)
      : machine_(machine),
        grid_(machine.grid),
        random_state_(seed),
        limits_(limits),
        report_(report),
        block_count_(grid_.launch.only_block ? 1 : grid_.launch.grid.count()),
        capacity_(std::size_t{h100::multiprocessors} *
                  std::max(1U, blocks_per_multiprocessor(grid_.threads_per_block(), grid_.shared_bytes()))),
        warp_order_(grid_.warps_per_block()) {
    if (grid_.launch.is_cooperative) capacity_ = block_count_;
    std::iota(warp_order_.begin(), warp_order_.end(), 0U);
    for (std::size_t count = warp_order_.size(); count > 1; --count) {
      std::swap(warp_order_[count - 1], warp_order_[random(count)]);
    }
  }

  void run() {
    report_(0, 0);
    while (started_ < block_count_ || !residents_.empty()) {
      const std::uint64_t progress_before = machine_.progress;
      const bool some_work = run_round();
      if (machine_.progress != progress_before) steps_at_progress_ = machine_.steps;
      const bool all_wait = !some_work && machine_.progress == progress_before;
      if (!all_wait) idle_rounds_ = 0;

      if (machine_.steps - first_step_ >= next_report_) examine_pace();

      if (takes_turns_) let_all_run();

      const bool can_start = started_ < block_count_;
      if (can_start && residents_.size() < usual_resident_blocks) {
        start_block();
      } else if (all_wait && !release_one()) {
        if (can_start && residents_.size() < capacity_) {
          start_block();
        } else if (!residents_.empty() &&
                   std::ranges::all_of(residents_, [&](const Resident& it) { return waits_for_grid(it); })) {
          stall({Stall::Cause::grid_sync});
        } else if (++idle_rounds_ > rounds_before_hang && machine_.steps - steps_at_progress_ > steps_before_hang) {
          stall({Stall::Cause::spin});
        }
      }
    }
  }

 private:
  struct Resident {
    Block* block;
    std::uint64_t held_until = 0;  ///< this many blocks have started
    unsigned holds_left = holds_per_block;
    unsigned first_warp = 0;
    bool only_waited = false;  ///< in its last turn
  };

  [[nodiscard]] bool waits_for_grid(const Resident& resident) const {
    return resident.only_waited && resident.block->polls_grid && !machine_.has_grid_caught_up_with(*resident.block);
  }

  void examine_pace() {
    const std::uint64_t steps = machine_.steps - first_step_;
    next_report_ = steps + steps_between_reports;
    report_(started_ - residents_.size(), steps);
    if (limits_.short_run != 0 && steps > limits_.short_run) stall({Stall::Cause::cut_short});
    if (steps >= next_proof_ && !residents_.empty()) {
      next_proof_ = 2 * steps;
      if (const auto loop = find_endless_loop(*residents_.front().block)) {
        stall({.cause = Stall::Cause::endless, .loop = *loop});
      }
    }
    if (limits_.total != 0 && steps >= steps_before_examination && started_ < block_count_) forecast(steps / started_);
  }

  /// The first blocks may have all the work, so the last one is started early to see whether it has as much.
  void forecast(std::uint64_t steps_a_block) {
    const std::uint64_t most_steps_a_block = limits_.total / block_count_ * 2;
    if (steps_a_block <= most_steps_a_block) return;
    if (!last_block_steps_) {
      last_block_steps_ = 0;
      start_block(block_count_ - 1);
    } else if (*last_block_steps_ > most_steps_a_block) {
      stall({.cause = Stall::Cause::too_large, .steps_a_block = std::min(steps_a_block, *last_block_steps_)});
    }
  }

  std::uint64_t random(std::uint64_t bound) { return mix(mix(0, ++random_state_), bound) % bound; }

  /// Mostly short, and now and then longer than a warp is wide, which is as far as one step of a look-back sees.
  std::uint64_t hold_length() { return 1 + random(random(8) == 0 ? usual_resident_blocks : 4); }

  /// A large launch has two rows of blocks that all stop, one after its first news and one after its second. The next
  /// few blocks then find more unfinished tiles in a row than a warp has lanes, which chance alone hardly ever gives.
  static void hold_if_in_pile(Resident& resident) {
    constexpr std::uint64_t first_pile = 256;
    constexpr std::uint64_t spacing = 64;
    constexpr std::uint64_t piled_blocks = 36;
    constexpr std::uint64_t overtaking_blocks = 6;
    const unsigned news = holds_per_block - resident.holds_left;
    const std::uint64_t begin = first_pile + (news - 1) * spacing;
    if (news > 2 || resident.block->number < begin || resident.block->number >= begin + piled_blocks) return;
    resident.held_until = begin + piled_blocks + overtaking_blocks;
  }

  void start_block() { start_block(next_number_++); }

  void start_block(std::uint64_t number) {
    if (free_.empty()) free_.push_back(&slots_.emplace_back(grid_, static_cast<unsigned>(slots_.size())));
    Resident resident{.block = free_.back(), .first_warp = static_cast<unsigned>(random(warp_order_.size()))};
    free_.pop_back();
    resident.block->restart(number);
    ++started_;
    if (random(8) == 0) resident.held_until = started_ + 1 + random(2);
    machine_.notify(&Observer::on_block_begin, *resident.block);
    residents_.push_back(resident);
  }

  void let_all_run() {
    while (started_ < block_count_ && residents_.size() < usual_resident_blocks) start_block();
    for (Resident& resident : residents_) resident.held_until = 0;
  }

  bool release_one() {
    std::vector<Resident*> held;
    for (Resident& resident : residents_) {
      if (resident.held_until > started_) held.push_back(&resident);
    }
    if (!held.empty()) held[random(held.size())]->held_until = 0;
    return !held.empty();
  }

  /// Gives a turn to each block that is not held, and says whether any is getting on with its work.
  bool run_round() {
    bool some_work = false;
    for (Resident& resident : residents_) {
      if (resident.held_until > started_ || waits_for_grid(resident)) continue;
      resident.only_waited = !take_turn(resident);
      some_work = some_work || !resident.only_waited;
      if (last_block_steps_ && resident.block->number == block_count_ - 1)
        last_block_steps_ = steps_of(*resident.block);
      if ((limits_.total != 0 && machine_.steps > limits_.total) ||
          machine_.steps - steps_at_progress_ > steps_without_progress) {
        stall({Stall::Cause::step_limit});
      }
      if (resident.block->live_threads == 0) {
        machine_.notify(&Observer::on_block_end, *resident.block);
        free_.push_back(resident.block);
      }
    }
    std::erase_if(residents_, [](const Resident& resident) { return resident.block->live_threads == 0; });
    return some_work;
  }

  /// Runs each warp once, or until one has published. Returns the strongest of their reasons to pause.
  Pause run_warps(const Resident& resident) {
    Pause longest = Pause::blocked;
    for (std::size_t turn = 0; turn < warp_order_.size() && longest != Pause::published; ++turn) {
      const std::size_t place = resident.first_warp + turn;
      Warp& warp = resident.block->warps[warp_order_[place < warp_order_.size() ? place : place - warp_order_.size()]];
      if (warp.alive != 0) longest = std::max(longest, run_warp(machine_, warp));
    }
    return longest;
  }

  /// Runs a block's warps from barrier to barrier until one of them gives way.
  bool take_turn(Resident& resident) {
    Block& block = *resident.block;
    machine_.stop_when_published = resident.holds_left > 0 && block_count_ > 1;
    const std::uint64_t steps_before = machine_.steps;
    const std::uint64_t progress_before = machine_.progress;
    while (block.live_threads != 0) {
      const std::uint64_t barriers_before = block.barriers_passed;
      const Pause longest = run_warps(resident);
      if (std::exchange(machine_.drew_again, false)) {
        takes_turns_ = true;
        return true;
      }
      if (longest == Pause::published) {
        --resident.holds_left;
        if (random(2) == 0) resident.held_until = started_ + hold_length();
        hold_if_in_pile(resident);
        return true;
      }
      const bool stands_still = block.barriers_passed == barriers_before;
      if (longest == Pause::waiting && stands_still && machine_.progress == progress_before &&
          waits_for_itself(block)) {
        // No other block can end this wait, so starting more of them would only put off the verdict.
        if (machine_.steps - steps_before > steps_before_hang) stall_alone(Stall::Cause::spin, block);
      } else if (longest != Pause::blocked) {
        return longest == Pause::working;
      } else if (block.live_threads != 0 && stands_still) {
        stall_alone(Stall::Cause::deadlock, block);
      }
    }
    return true;
  }

  [[noreturn]] void stall_alone(Stall::Cause cause, const Block& block) const {
    const Block* const stuck = &block;
    machine_.notify(&Observer::on_stall, Stall{cause, std::span(&stuck, 1)});
    throw Halt{Outcome::stuck};
  }

  [[noreturn]] void stall(Stall stall) const {
    std::vector<const Block*> blocks(residents_.size());
    std::ranges::transform(residents_, blocks.begin(), &Resident::block);
    stall.blocks = blocks;
    stall.grid = &grid_;
    stall.blocks_wait_to_start = started_ < block_count_;
    machine_.notify(&Observer::on_stall, stall);
    throw Halt{Outcome::stuck, machine_.steps - first_step_ >= steps_before_examination};
  }

  Machine& machine_;
  const Grid& grid_;
  std::uint64_t random_state_;
  StepLimits limits_;
  const PaceReport& report_;
  std::uint64_t block_count_;
  std::size_t capacity_;
  std::vector<unsigned> warp_order_;

  std::deque<Block> slots_;
  std::vector<Block*> free_;
  std::vector<Resident> residents_;
  std::uint64_t started_ = 0;
  std::uint64_t next_number_ = grid_.launch.only_block.value_or(0);
  std::uint64_t idle_rounds_ = 0;
  bool takes_turns_ = false;
  std::uint64_t first_step_ = machine_.steps;
  std::uint64_t next_report_ = steps_between_reports;
  std::uint64_t next_proof_ = steps_before_examination;
  std::optional<std::uint64_t> last_block_steps_;  ///< so far, if it was started early
  std::uint64_t steps_at_progress_ = machine_.steps;
};

}  // namespace

void run_grid(Machine& machine, std::uint64_t seed, StepLimits limits, const PaceReport& report) {
  Scheduler(machine, seed, limits, report).run();
}

}  // namespace spanlab::emulator
