// Tells a loop that waits from one that works, by what it reads and by the states it passes through. No clock is used,
// so a busy machine changes no verdict.
#include <algorithm>
#include <bit>

#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

std::uint64_t mix_rows(std::uint64_t hash, const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    for (const std::uint64_t pair : std::bit_cast<std::array<std::uint64_t, warp_size / 2>>(row.lanes)) {
      hash = mix(hash, pair);
    }
  }
  return hash;
}

std::uint64_t state_of(const Warp& warp) {
  std::uint64_t hash = mix_rows(mix(warp.running.site().number(), warp.running.lanes), warp.local);
  for (const std::vector<Row>& stack : warp.stacks) hash = mix_rows(hash, stack);
  return hash;
}

}  // namespace

void note_poll(Warp& warp, const Access& access) {
  SpinState& spin = warp.spin;
  std::uint64_t seen = mix(spin.trail, warp.running.site().number());
  for (const unsigned lane : EachLane{access.lanes}) {
    seen = mix(mix(seen, access.offsets[lane]), access.registers.get(access.instruction.results()[0], lane));
  }
  spin.trail = 0;
  if (std::ranges::find(spin.recent_polls, seen) == spin.recent_polls.end()) {
    spin.recent_polls[spin.poll_count++ % spin.recent_polls.size()] = seen;
    if (spin.site.context == nullptr) spin.site = warp.running.site();
  } else {
    spin.saw_nothing_new |= access.lanes;
    spin.site = warp.running.site();
  }
}

/// Brent's cycle finding: compare with one saved state, and save a new one at every power of two.
bool goes_in_circles(const Machine& machine, Warp& warp) {
  SpinState& spin = warp.spin;
  const bool memory_is_unchanged = spin.saved_at_progress == machine.progress;
  if (spin.circles && memory_is_unchanged) return true;
  spin.loops_left = loops_per_slice;
  if (++spin.slices == 1) return false;
  const std::uint64_t state = state_of(warp);
  spin.circles = memory_is_unchanged && state == spin.saved_state;
  if (spin.circles) {
    spin.loops_left = 0;
  } else if (!memory_is_unchanged || std::has_single_bit(spin.slices)) {
    spin.saved_state = state;
    spin.saved_at_progress = machine.progress;
  }
  return spin.circles;
}

}  // namespace spanlab::emulator
