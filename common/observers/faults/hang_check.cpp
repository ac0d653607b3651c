#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "observers/faults/faults.hpp"
#include "observers/naming.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

constexpr std::size_t max_places = 3;
constexpr const char* plain_flag_advice =
    " If it waits for a flag, read the flag through volatile or an atomic: the compiler reads a plain variable only "
    "once.";

constexpr const char* grid_advice =
    "Check how the number of blocks is worked out: it is about n divided by the elements that one block takes.";

std::uint64_t steps_taken_by(const Block& block) {
  std::uint64_t steps = 0;
  for (const Warp& warp : block.warps) steps += warp.steps;
  return steps;
}

std::string advice_for(const Stall& stall, bool polls, bool is_optimised) {
  if (stall.cause == Stall::Cause::step_limit) {
    return "The steps went into threads that are still running. Check that the loop around this line can end in every "
           "thread, and how many rounds it takes.";
  }
  if (polls) {
    return std::string(
               "Nothing that can run will change what it waits for. Check which flag it reads, and that some "
               "other thread sets that flag without waiting for this one.") +
           (stall.blocks_wait_to_start
                ? " The device is full, so a block that has not started never will: wait only for "
                  "blocks that began earlier. Lecture 5, \"Forward progress\"."
                : "");
  }
  return std::string(
             "The loop comes round to the same state for ever. Check that its variable moves, or that some other "
             "thread changes what it waits for.") +
         (is_optimised ? plain_flag_advice : "");
}

Finding endless(const EndlessLoop& loop) {
  const bool is_optimised = loop.latch.context->program->build() == Program::Build::optimised;
  return {
      Kind::hang,
      Severity::error,
      "endless loop " + whereabouts(*loop.warp->block),
      {location_of(loop.latch, thread_name(*loop.warp, loop.lane) + " can never leave it")},
      std::string("Nothing in the loop can make its condition false. Check that its variable moves towards the end, "
                  "and can reach it.") +
          (is_optimised ? plain_flag_advice : "")};
}

Finding too_large(const Stall& stall) {
  constexpr std::uint64_t steps_of_an_idle_warp = 1000;
  const Grid& grid = *stall.grid;
  const std::uint64_t blocks = grid.launch.grid.count();
  const std::uint64_t steps_a_warp = stall.steps_a_block / grid.warps_per_block();
  const bool has_little_work = steps_a_warp < steps_of_an_idle_warp;
  return {
      Kind::hang,
      Severity::error,
      fmt::format("{}: its {} blocks of {} threads would take at least {:.1e} warp instructions (kernel `{}`)",
                  has_little_work ? "the grid is far too large" : "the kernel would run far too long", blocks,
                  grid.threads_per_block(), static_cast<double>(stall.steps_a_block) * static_cast<double>(blocks),
                  ptx::short_name(grid.launch.kernel)),
      {location_of(grid.launch.request.call, "the launch")},
      has_little_work
          ? std::string(grid_advice)
          : fmt::format("Each warp takes at least {} steps. If every thread loops over all the input, the work grows "
                        "with its square. Try a smaller input.",
                        steps_a_warp)};
}

class HangCheck : public Observer {
 public:
  explicit HangCheck(FindingList& findings) : findings_(findings) {}

  void on_launch_begin(const Grid& /*grid*/) override {
    ++launches_;
    earlier_steps_ += std::exchange(ended_steps_, 0);
    ended_blocks_ = 0;
  }

  void on_block_end(const Block& block) override {
    ended_steps_ += steps_taken_by(block);
    ++ended_blocks_;
  }

  void on_stall(const Stall& stall) override {
    if (stall.cause == Stall::Cause::step_limit && blames_the_host(stall)) return;
    if (stall.cause == Stall::Cause::too_large) findings_.add(too_large(stall));
    if (stall.cause == Stall::Cause::endless) findings_.add(endless(stall.loop));
    if (stall.cause == Stall::Cause::spin || stall.cause == Stall::Cause::step_limit) blame_looping_warps(stall);
  }

 private:
  void blame_looping_warps(const Stall& stall) {
    Finding finding{.kind = Kind::hang};
    const Block* culprit = nullptr;
    bool polls = false;
    bool only_at_barriers = true;
    for (const Block* block : stall.blocks) {
      for (const Warp& warp : block->warps) {
        const auto looping = std::ranges::find(warp.paths, Path::State::ready, &Path::state);
        if (looping == warp.paths.end() || warp.spin.site.context == nullptr) continue;
        if (culprit == nullptr) culprit = block;
        polls = polls || warp.spin.site.instruction().memory.polls;
        only_at_barriers = only_at_barriers && warp.spin.site.instruction().memory.is_barrier;
        add_place(finding,
                  location_of(warp.spin.site, thread_name(warp, first_lane(looping->lanes)) + " is still here"));
      }
    }
    if (culprit != nullptr && only_at_barriers && stall.cause == Stall::Cause::spin) {
      findings_.add(
          {Kind::barrier, Severity::error,
           "deadlock: a cuda::barrier or cuda::pipeline never gets all its arrivals " + whereabouts(*culprit),
           finding.locations,
           "A phase ends only after as many arrivals as init() was given. Check that count, and that no thread "
           "returns early without arrive_and_drop(). In a pipeline, each stage must be committed by every "
           "producer and released by every consumer before it is acquired again."});
      return;
    }
    if (culprit == nullptr) culprit = stall.blocks.front();
    const Grid& grid = *culprit->grid;
    if (finding.locations.empty()) finding.locations.push_back(location_of(grid.launch.request.call, "the launch"));
    if (stall.cause == Stall::Cause::step_limit) {
      finding.message = "the kernel has run far longer than its input can need ";
    } else {
      finding.message = polls ? "endless wait: every thread that can run is spinning " : "endless loop ";
    }
    finding.message += whereabouts(*culprit);
    finding.advice = advice_for(stall, polls, grid.program.build() == Program::Build::optimised);
    findings_.add(std::move(finding));
  }

  /// Adds a finding if most of the steps went into launches or blocks that ended. No loop in a kernel is at fault then.
  bool blames_the_host(const Stall& stall) {
    std::uint64_t running_steps = 0;
    for (const Block* block : stall.blocks) running_steps += steps_taken_by(*block);
    if (running_steps >= std::max(earlier_steps_, ended_steps_)) return false;
    const Launch& launch = stall.grid->launch;
    const std::string kernel = ptx::short_name(launch.kernel);
    Finding finding{.kind = Kind::hang, .locations = {location_of(launch.request.call, "the launch")}};
    if (earlier_steps_ > ended_steps_) {
      finding.message = fmt::format(
          "the launches together have run far longer than their input can need: this is launch {} (kernel `{}`)",
          launches_, kernel);
      finding.advice =
          "The earlier launches ended, and they took most of the steps. Check that the host code stops launching, and "
          "how much work each launch is given.";
    } else {
      finding.message = fmt::format(
          "the grid has run far longer than its input can need: {} of its {} blocks have ended (kernel `{}`)",
          ended_blocks_, launch.grid.count(), kernel);
      finding.advice = fmt::format("Its blocks do end, after {} steps a warp on average. {}",
                                   ended_steps_ / ended_blocks_ / stall.grid->warps_per_block(), grid_advice);
    }
    findings_.add(std::move(finding));
    return true;
  }

  static void add_place(Finding& finding, Location place) {
    const auto is_same = [&](const Location& known) { return known.line == place.line && known.file == place.file; };
    if (finding.locations.size() < max_places && std::ranges::none_of(finding.locations, is_same)) {
      finding.locations.push_back(std::move(place));
    }
  }

  FindingList& findings_;
  std::uint64_t launches_ = 0;
  std::uint64_t earlier_steps_ = 0;  ///< of the launches before this one
  std::uint64_t ended_steps_ = 0;    ///< of this launch's blocks that have ended
  std::uint64_t ended_blocks_ = 0;
};

}  // namespace

std::unique_ptr<Observer> make_hang_check(FindingList& findings) { return std::make_unique<HangCheck>(findings); }

}  // namespace spanlab::observers
