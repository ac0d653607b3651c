// Only instructions, flops and contention are worked out here: whatever the other counters have added to the launch
// since the last event belongs to this one.
#include <algorithm>
#include <array>
#include <utility>

#include "observers/counters/counters.hpp"
#include "observers/counters/ledger.hpp"
#include "observers/counters/write_queues.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

/// The measures that grow at an access, an application of op, an exchange or a barrier.
constexpr std::array measures_of_events{&Counts::work,
                                        &Counts::applications,
                                        &Counts::simd_steps,
                                        &Counts::traffic,
                                        &Counts::sectors,
                                        &Counts::barriers,
                                        &Counts::shuffles,
                                        &Counts::votes,
                                        &Counts::global_reads,
                                        &Counts::global_writes,
                                        &Counts::global_atomics,
                                        &Counts::shared_reads,
                                        &Counts::shared_writes,
                                        &Counts::shared_atomics,
                                        &Counts::compare_and_swaps,
                                        &Counts::bank_conflicts,
                                        &Counts::shared_collisions};

class LineCounter : public Observer {
 public:
  LineCounter(Ledger& ledger, std::vector<LineCounts>& lines)
      : ledger_(ledger), launch_(ledger.launch()), lines_(lines) {}
  [[nodiscard]] Interests interests() const override { return {.global = true, .shared = true, .warps = true}; }

  void on_launch_begin(const Grid& /*grid*/) override { seen_ = {}; }

  void on_block_begin(const Block& block) override {
    for (const Warp& warp : block.warps) warp.follower = this;
  }

  void on_step(const Warp& warp, const Instruction& instruction, const Registers& /*registers*/,
               LaneMask lanes) override {
    Tally& tally = tally_at(warp.running.site());
    ++tally.warp_instructions;
    tally.flops += std::uint64_t{instruction.flops} * lane_count(lanes);
  }

  void on_access(const Access& access) override {
    Tally& tally = charge(access.warp.running.site());
    if (access.window != Window::global || !access.writes()) return;
    tally.queued += std::ranges::count_if(queues_.enqueue(access), [](std::uint32_t place) { return place > 1; });
  }

  void on_application(const Warp& warp, const Registers& /*registers*/, LaneMask /*lanes*/) override {
    charge(warp.running.site());
  }
  void on_exchange(const Exchange& exchange) override { charge(exchange.parts.front().site()); }
  void on_barrier(const Block& /*block*/, const Barrier& barrier) override {
    charge(barrier.arrivals.front().path.site());
  }

  void on_launch_end(const Grid& grid) override {
    for (std::uint32_t site = 0; site < tallies_.size(); ++site) {
      if (tallies_[site].warp_instructions == 0) continue;
      const Tally tally = std::exchange(tallies_[site], {});
      LineCounts& line = counts_of(grid.program.site(site).user_place());
      for (std::size_t i = 0; i < measures_of_events.size(); ++i) line.counts.*measures_of_events[i] += tally.added[i];
      line.queued_writes += tally.queued;
      line.counts.warp_instructions += tally.warp_instructions;
      line.counts.flops += tally.flops;
    }
    Counts unused;
    queues_.finish(unused);
    const Counts& ended = ledger_.last_launch();
    accumulate(counts_of(grid.launch.request.call),
               {.launches = 1, .blocks = ended.blocks, .warps = ended.warps, .threads = ended.threads});
  }

  void on_allocate(const Allocation& allocation) override {
    if (allocation.info.call != 0) counts_of(allocation.info.call).scratch_bytes += allocation.bytes;
  }

  void on_transfer(const Transfer& transfer) override {
    accumulate(counts_of(transfer.operation.request.call), ledger_.last_transfer());
  }

 private:
  using EventCounts = std::array<std::uint64_t, measures_of_events.size()>;

  struct Tally {
    std::uint64_t warp_instructions = 0;
    std::uint64_t flops = 0;
    std::uint64_t queued = 0;  ///< global stores and atomics that found another before them
    EventCounts added{};
  };

  Tally& tally_at(Site site) {
    if (tallies_.size() <= site.number()) tallies_.resize(site.number() + 1);
    return tallies_[site.number()];
  }

  Tally& charge(Site site) {
    Tally& tally = tally_at(site);
    for (std::size_t i = 0; i < measures_of_events.size(); ++i) {
      const std::uint64_t count = launch_.*measures_of_events[i];
      tally.added[i] += count - std::exchange(seen_[i], count);
    }
    return tally;
  }

  /// All in a kernel that no line of the user's led to, such as a library's own kernel, shares one entry with no file.
  LineCounts& counts_of(SourcePlace place) {
    if (place.in_library) place = {};
    const auto kernel = static_cast<std::uint32_t>(ledger_.last_kernel());
    const auto found = std::ranges::find_if(lines_, [&](const LineCounts& it) {
      return it.line == place.line && it.kernel == kernel && it.host_call == 0 && it.file == place.file;
    });
    return found != lines_.end() ? *found
                                 : lines_.emplace_back(LineCounts{std::string(place.file), place.line, 0, kernel});
  }

  /// What has no call, as in a test that drives the device itself, is counted nowhere.
  Counts& counts_of(HostCall call) {
    if (call == 0) return nowhere_;
    const auto found = std::ranges::find(lines_, call, &LineCounts::host_call);
    return (found != lines_.end() ? *found : lines_.emplace_back(LineCounts{.host_call = call})).counts;
  }

  const Ledger& ledger_;
  const Counts& launch_;
  EventCounts seen_{};
  Counts nowhere_;
  std::vector<LineCounts>& lines_;
  std::vector<Tally> tallies_;  ///< by site, in this launch
  WriteQueues queues_;
};

}  // namespace

std::unique_ptr<Observer> make_line_counter(Ledger& ledger, std::vector<LineCounts>& lines) {
  return std::make_unique<LineCounter>(ledger, lines);
}

}  // namespace spanlab::observers
