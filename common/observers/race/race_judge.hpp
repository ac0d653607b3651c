/// @file
/// Decides whether two accesses to one cell are a race, once the quick tests have failed to clear them.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <unordered_map>
#include <vector>

#include "observers/finding_list.hpp"
#include "observers/race/happens_before.hpp"
#include "observers/race/race_report.hpp"

namespace spanlab::observers {

/// One lane's access to one cell.
struct Visit {
  const emulator::Access& access;
  AccessKind kind;
  HistoryPage* page = nullptr;
  std::uint32_t cell = 0;
  unsigned lane = 0;
  Record record;
};

class RaceJudge {
 public:
  RaceJudge(FindingList& findings, HappensBefore& order) : findings_(findings), order_(order) {}

  /// Starts a launch or, with no grid, a copy. Returns the serial number of its first block.
  std::uint32_t begin(const emulator::Operation& operation, const emulator::Grid* grid);
  void begin_block(const emulator::Block& block);
  void end_launch();
  void note_block_fence() { has_block_fence_ = true; }

  /// Whether an earlier access is ordered before the visit, by streams or within the launch.
  bool is_ordered(const Record& earlier, const Visit& visit);
  void judge(const Record& earlier, AccessKind its_kind, const Visit& visit);
  void judge_transfer(const Record& earlier, AccessKind its_kind, const RacingAccess& transfer,
                      const emulator::Allocation& allocation, std::uint32_t offset);
  [[nodiscard]] const Actor& current() const { return actors_.back(); }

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

  [[nodiscard]] const Actor& actor_of(const Record& record) const;
  [[nodiscard]] bool follows(const Actor& earlier) const;
  /// False if the two have been reported before.
  bool is_news(const RacingAccess& earlier, const RacingAccess& later);
  void report(const Record& earlier, AccessKind its_kind, const Visit& visit);

  FindingList& findings_;
  HappensBefore& order_;
  std::deque<Actor> actors_;
  emulator::Operation operation_;
  std::uint32_t next_block_ = 1;
  bool has_block_fence_ = false;
  std::vector<std::unordered_map<std::uint32_t, SeenFlag>> seen_flags_;  ///< by block slot, then by the writer's block
  std::set<std::pair<Instance, Instance>> reported_;
  std::set<Instance> seeds_;
  /// Races of a plain load with an atomic wait for the end of the launch, to learn whether the load is a seed.
  std::vector<std::pair<Instance, Finding>> undecided_;
};

/// Whether a store changes the cell, given what the lanes below it store there first.
bool changes_cell(const Visit& visit);

}  // namespace spanlab::observers
