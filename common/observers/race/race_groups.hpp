/// @file
/// Makes one finding of all the races that come from one fault.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "observers/finding_list.hpp"
#include "observers/race/race_report.hpp"

namespace spanlab::observers {

/// What races must have in common to be one fault.
struct RaceSetting {
  enum class Reach : std::uint8_t { warp, block, grid, operations };

  Reach reach = Reach::warp;
  std::string work;               ///< the kernel, or the two launches or copies
  std::string variable;           ///< empty if it has no name
  std::array<RaceSide, 2> sides;  ///< of this one race, the earlier first
};

RaceSetting setting_of(const Race& race, std::string variable);

class RaceGroups {
 public:
  explicit RaceGroups(FindingList& findings) : findings_(findings) {}

  /// Reports a race, or adds its lines to the finding for the same fault.
  void add(const RaceSetting& setting, const Finding& finding);

 private:
  struct Group {
    RaceSetting setting;
    Finding first;
    std::vector<Location> lines;
  };

  static bool belongs_to(const Group& group, const RaceSetting& setting, const Finding& finding);

  FindingList& findings_;
  std::vector<Group> groups_;
};

}  // namespace spanlab::observers
