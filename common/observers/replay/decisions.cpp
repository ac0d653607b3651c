#include "observers/replay/decisions.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace spanlab::replay {
namespace {

Index end_of_function(const Code& code, Index site) {
  const Index frame = code.sites.at(site).frame;
  while (site < code.sites.size() && code.sites[site].frame == frame) ++site;
  return site;
}

/// Returns where a loop around `site` ends, if its jump back lies in `stretch`.
Index end_of_loop(const Code& code, Index site, Stretch stretch) {
  for (Index other = stretch.begin; other < stretch.end; ++other) {
    if (code.sites.at(other).target <= site) return other + 1;
  }
  return none;
}

Decision decision_at(const Replay& replay, Act act) {
  const Code& code = replay.recording().code;
  const Step& step = replay.recording().steps[act.step];
  const Site& site = code.sites.at(step.site);
  const bool holds = emulator::contains(step.lanes, act.lane);
  Stretch if_holds{step.site, step.site + 1};
  Stretch otherwise;
  if (site.opcode == Opcode::exit || site.opcode == Opcode::ret) {
    otherwise = {step.site + 1, end_of_function(code, step.site)};
  } else if (site.opcode == Opcode::branch && site.target <= step.site) {
    if_holds.begin = site.target;
  } else if (site.opcode == Opcode::branch) {
    if_holds = {site.target, site.join};
    otherwise = {step.site + 1, site.target};
  }
  Decision decision{act, holds ? otherwise : if_holds, holds ? if_holds : otherwise};
  if (const Index end = end_of_loop(code, step.site, decision.skipped); end != none) {
    decision.leaves_loop = true;
    decision.skipped = {code.sites[end - 1].target, end};
  }
  const LaneMask beside = (emulator::lane_bit(act.lane) << 1) | (emulator::lane_bit(act.lane) >> 1);
  decision.is_at_edge = (beside & step.active & (holds ? ~step.lanes : step.lanes)) != 0;
  return decision;
}

}  // namespace

bool lies_in(const Code& code, Index site, Stretch stretch) {
  while (site != none && !stretch.holds(site)) site = code.frames.at(code.sites.at(site).frame).call;
  return site != none;
}

Effect effect_of(const Code& code, Stretch stretch) {
  Effect effect = Effect::nothing;
  for (Index site = stretch.begin; site < stretch.end; ++site) {
    const Opcode opcode = code.sites.at(site).opcode;
    if (opcode == Opcode::application || opcode == Opcode::atomic) return Effect::joins;
    if (opcode == Opcode::store || opcode == Opcode::call) effect = Effect::writes;
    if (opcode == Opcode::load || opcode == Opcode::exchange) effect = std::max(effect, Effect::reads);
  }
  return effect;
}

std::vector<Decision> decisions_before(const Replay& replay, Act act) {
  struct Latest {
    Index step = none;
    std::uint32_t repeats = 0;  ///< since the thread last went the other way
    std::uint32_t rounds = 0;
  };
  const Recording& recording = replay.recording();
  std::map<std::pair<Index, bool>, Latest> latest;
  for (const Index index : replay.steps_of(recording.steps.at(act.step).warp)) {
    if (index > act.step) break;
    const Step& step = recording.steps[index];
    if (!emulator::contains(step.active, act.lane) || replay.site_of(index).guard == none) continue;
    const bool holds = emulator::contains(step.lanes, act.lane);
    Latest& same = latest[{step.site, holds}];
    same = {index, same.repeats + 1, std::exchange(latest[{step.site, !holds}].repeats, 0)};
  }
  std::vector<Decision> decisions;
  for (const auto& [way, last] : latest) {
    if (last.step != none) decisions.emplace_back(decision_at(replay, {last.step, act.lane})).rounds = last.rounds;
  }
  std::ranges::sort(decisions, std::greater{}, &Decision::act);
  return decisions;
}

}  // namespace spanlab::replay
