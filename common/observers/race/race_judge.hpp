/// @file
/// Decides whether two accesses to one cell are a race, once the quick tests have failed to clear them.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <unordered_map>
#include <vector>

#include "observers/race/early_starts.hpp"
#include "observers/race/happens_before.hpp"
#include "observers/race/race_groups.hpp"

namespace spanlab::observers {

/// One lane's access to one cell.
struct Visit {
  const emulator::Access& access;
  AccessKind kind;
  HistoryPage* page = nullptr;
  std::uint32_t cell = 0;
  unsigned lane = 0;
  Record record;

  /// Of the cell, in the access's storage.
  [[nodiscard]] std::uint32_t offset() const {
    return (access.offsets[lane] & ~(HistoryPage::page_bytes - 1)) + (cell << page->cell_shift());
  }
};

class RaceJudge {
 public:
  RaceJudge(FindingList& findings, HappensBefore& order) : groups_(findings), order_(order) {}

  /// Both return the serial number of the first block.
  std::uint32_t begin(const emulator::Grid& grid);
  std::uint32_t begin(const emulator::Transfer& transfer);
  void begin_block(const emulator::Block& block);
  void end_launch();
  void note_fence(const emulator::Warp& warp);
  /// The two halves of a programmatic dependent launch.
  void note_trigger(const emulator::Warp& warp) { early_.note_trigger(order_.serial(*warp.block), order_.tick()); }
  void note_wait_for_launch(const emulator::Warp& warp);

  void judge(const Record& earlier, AccessKind its_kind, const Visit& visit);
  void judge_transfer(const Record& earlier, AccessKind its_kind, const RacingAccess& transfer,
                      const emulator::Allocation& allocation, std::uint32_t offset);
  /// Device code frees the allocation that an earlier access used.
  void judge_free(const Record& earlier, AccessKind its_kind, const emulator::Warp& warp, unsigned lane,
                  const emulator::Allocation& allocation, std::uint32_t offset);
  [[nodiscard]] const Actor& current() const { return actors_.back(); }
  [[nodiscard]] const Actor& actor_of(const Record& record) const;
  /// Whether an earlier launch or copy has ended before the current one starts.
  [[nodiscard]] bool has_ended(const Actor& earlier) const { return follows(earlier) && !overlaps(earlier); }

  /// A volatile or atomic read has seen this write.
  void note_observed(const Record& write, const Visit& visit);
  /// The plain load is followed by a compare-and-swap of its cell.
  void note_cas_initial_load(const Record& load) { seeds_.insert({current().program, load.site}); }

 private:
  using Instance = std::pair<const emulator::Program*, std::uint32_t>;

  /// The last flag that a block has seen another write.
  struct SeenFlag {
    Time written = 0;
    const std::byte* place = nullptr;
  };

  /// A race of a plain load with an atomic waits for the end of the launch, to learn whether the load is a seed.
  struct Undecided {
    Instance load;
    RaceSetting setting;
    Finding finding;
  };

  Actor& add_actor(const emulator::Operation& operation, emulator::Dim3 grid);
  [[nodiscard]] bool follows(const Actor& earlier) const;
  [[nodiscard]] bool overlaps(const Actor& earlier) const;
  /// Whether an earlier access is ordered before the visit, by streams or within the launch.
  bool is_ordered(const Record& earlier, AccessKind its_kind, const Visit& visit);
  /// False if the two have been reported before.
  bool is_news(const RacingAccess& earlier, const RacingAccess& later);
  void report(const Record& earlier, AccessKind its_kind, const Visit& visit);

  RaceGroups groups_;
  HappensBefore& order_;
  EarlyStarts early_;
  std::deque<Actor> actors_;
  emulator::Operation operation_;
  std::uint32_t next_block_ = 1;
  bool has_block_fence_ = false;
  std::vector<std::unordered_map<std::uint32_t, SeenFlag>> seen_flags_;  ///< by block slot, then by the writer's block
  std::set<std::pair<Instance, Instance>> reported_;
  std::set<Instance> seeds_;
  std::vector<Undecided> undecided_;
};

/// Whether a store changes the cell, given what the lanes below it store there first.
bool changes_cell(const Visit& visit);

}  // namespace spanlab::observers
