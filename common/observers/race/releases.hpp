/// @file
/// What fences and releases have published, as a graph.
///
/// A vector clock for each thread would grow with the square of the grid. Here a release is one node, which covers what
/// its own block had done and points to what its thread had acquired. Passing knowledge on is then copying one number,
/// and the graph is searched only when two blocks touch the same cell.
#pragma once

#include <array>
#include <cstdint>
#include <queue>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "emulator/lanes.hpp"

namespace spanlab::observers {

/// Rises at every synchronisation, anywhere. 0 is before everything.
using Time = std::uint32_t;

/// Who made an access, and when.
struct Stamp {
  Time time = 0;
  std::uint32_t block = 0;  ///< counted over all launches
  std::uint32_t thread = 0;
};

/// A set of accesses: all that one node covers, and its ancestors. 0 is the empty set.
using Knowledge = std::uint32_t;

class Releases {
 public:
  /// What some lanes of a warp could see of their own block when they released.
  struct Release {
    Time time = 0;
    std::uint32_t block = 0;
    std::uint32_t warp = 0;
    emulator::LaneMask lanes = 0;
    Time block_synced = 0;
    Time warp_synced = 0;
    Knowledge acquired = 0;
    bool is_instant = false;  ///< it covers only what its block did at the moment before `time`
  };

  void clear();
  /// `lanes_synced`, if given, says up to when each lane's accesses are covered because of a partial __syncwarp.
  Knowledge add(const Release& release, const emulator::PerLane<Time>* lanes_synced);
  /// The share of one lane in what add() returned: the other lanes' own accesses are left out.
  static Knowledge of_lane(Knowledge release, unsigned lane) { return (release & ~lane_field) | lane; }
  Knowledge join(Knowledge a, Knowledge b);
  bool covers(Knowledge knowledge, const Stamp& access);

 private:
  static constexpr unsigned lane_field_bits = 6;
  static constexpr Knowledge lane_field = (1U << lane_field_bits) - 1;
  static constexpr Knowledge every_lane = emulator::warp_size;

  struct Node {
    Release release;  ///< a join has no lanes, and the later time of its two parts
    Knowledge also = 0;
    std::uint32_t partial_sync = 0;  ///< 1 + an index in partial_syncs_
  };

  /// A search from one root, latest node first. It goes only as far back as a question needs, and resumes for the next.
  struct Search {
    Knowledge root = 0;
    std::priority_queue<std::pair<Time, Knowledge>> frontier;
    std::unordered_set<Knowledge> seen;
    std::unordered_multimap<std::uint32_t, Knowledge> by_block;
  };

  [[nodiscard]] const Node& node(Knowledge knowledge) const { return nodes_[knowledge >> lane_field_bits]; }
  Knowledge append(const Node& added);
  [[nodiscard]] bool covers_alone(Knowledge knowledge, const Stamp& access) const;
  Search& search_from(Knowledge root);

  std::vector<Node> nodes_{1};
  std::vector<emulator::PerLane<Time>> partial_syncs_;
  std::array<Search, 4> searches_;
  std::size_t oldest_search_ = 0;
};

}  // namespace spanlab::observers
