/// @file
/// The branches that one thread took, and what each made it skip. A fault often lies in something that was not done,
/// which no value leads back to.
#pragma once

#include <cstdint>
#include <vector>

#include "observers/replay/replay.hpp"

namespace spanlab::replay {

/// The sites from `begin` up to, but without, `end`.
struct Stretch {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] bool holds(Index site) const { return site >= begin && site < end; }
};

/// Returns whether a site is in a stretch, or in a function that the stretch calls.
bool lies_in(const Code& code, Index site, Stretch stretch);

/// The most that a stretch of code can do to values. The later, the more it matters.
enum class Effect : std::uint8_t { nothing, reads, writes, joins };

Effect effect_of(const Code& code, Stretch stretch);

struct Decision {
  Act act;
  Stretch skipped;
  Stretch entered;
  bool leaves_loop = false;  ///< `skipped` is then the loop's body
  std::uint32_t rounds = 0;  ///< how often the thread had gone the other way here, just before
  bool is_at_edge = false;   ///< a lane beside it went the other way
};

/// Returns the decisions of a thread up to a step of its own, the latest first. Of those that went the same way at the
/// same site, it returns only the latest.
std::vector<Decision> decisions_before(const Replay& replay, Act act);

}  // namespace spanlab::replay
