#include "observers/race/race_groups.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace spanlab::observers {
namespace {

using Reach = RaceSetting::Reach;

constexpr std::size_t most_lines_shown = 8;

bool has_place(const std::vector<Location>& places, const Location& place) {
  return std::ranges::any_of(places, [&](const Location& known) { return same_place(known, place); });
}

/// Whether there is a line at which a barrier would come between the two accesses of both races.
bool one_barrier_parts_both(const Finding& a, const Finding& b) {
  const std::string& file = a.locations[0].file;
  if (a.locations[1].file != file || b.locations[0].file != file || b.locations[1].file != file) return false;
  const auto [a_first, a_last] = std::minmax(a.locations[0].line, a.locations[1].line);
  const auto [b_first, b_last] = std::minmax(b.locations[0].line, b.locations[1].line);
  return std::max(a_first, b_first) < std::min(a_last, b_last);
}

RaceSide side_of(const RacingAccess& access) {
  const auto& [actor, record, kind] = access;
  if (actor.program == nullptr) return {.serial = actor.serial};
  return {actor.serial, record.block - actor.first_block, record.thread(), actor.program->site(record.site)};
}

}  // namespace

RaceSetting setting_of(const Race& race, std::string variable) {
  const Actor& earlier = race.earlier.actor;
  const Actor& later = race.later.actor;
  const std::array sides{side_of(race.earlier), side_of(race.later)};
  if (&earlier != &later) {
    return {Reach::operations,
            fmt::format("{} {} {} {}", earlier.kernel, earlier.request.call, later.kernel, later.request.call), "",
            sides};
  }
  Reach reach = Reach::grid;
  if (race.earlier.record.block == race.later.record.block) {
    const bool is_one_warp =
        race.earlier.record.thread() / emulator::warp_size == race.later.record.thread() / emulator::warp_size;
    reach = is_one_warp ? Reach::warp : Reach::block;
  }
  return {reach, ptx::short_name(later.kernel), std::move(variable), sides};
}

bool RaceGroups::belongs_to(const Group& group, const RaceSetting& setting, const Finding& finding) {
  if (group.setting.work != setting.work || group.first.severity != finding.severity) return false;
  if (setting.reach == Reach::operations) return true;
  if (has_place(group.lines, finding.locations[0]) || has_place(group.lines, finding.locations[1])) return true;
  const Reach widest = std::max(group.setting.reach, setting.reach);
  // Code that counts on lock-step does so on every line that uses the array.
  if (widest == Reach::warp && !setting.variable.empty() && setting.variable == group.setting.variable) return true;
  return widest <= Reach::block && one_barrier_parts_both(group.first, finding);
}

void RaceGroups::add(const RaceSetting& setting, const Finding& finding) {
  const auto group =
      std::ranges::find_if(groups_, [&](const Group& each) { return belongs_to(each, setting, finding); });
  if (group == groups_.end()) {
    groups_.push_back({setting, finding, finding.locations});
    findings_.add(finding, setting.sides);
    return;
  }
  for (Location place : finding.locations) {
    if (has_place(group->lines, place)) continue;
    place.role = "it races here too";
    group->lines.push_back(place);
    if (group->lines.size() <= most_lines_shown) findings_.add_location(group->first, std::move(place));
  }
}

}  // namespace spanlab::observers
