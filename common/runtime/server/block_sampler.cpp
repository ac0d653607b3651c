#include "runtime/server/block_sampler.hpp"

#include <algorithm>
#include <array>

namespace spanlab::runtime {
namespace {

/// A call's first few launches often differ, such as one for the whole tiles and two for the edges.
constexpr std::uint64_t launches_always_sampled = 8;

std::uint64_t cost_of_block(const observers::Counts& counts) {
  constexpr std::uint64_t of_starting = 4000;
  return of_starting + counts.warp_instructions + counts.sectors;
}

/// A block, and how many it stands for.
struct Pick {
  std::uint64_t number = 0;
  std::uint64_t weight = 1;
};

/// Cuts one axis of a grid into parts. The last block is a part of its own, since it has the ragged edge.
std::vector<Pick> picks_along(std::uint64_t length, std::uint64_t parts) {
  if (parts == 1) return {{0, length}};
  std::vector<Pick> picks;
  for (std::uint64_t part = 0; part + 1 < parts; ++part) {
    const std::uint64_t begin = (length - 1) * part / (parts - 1);
    const std::uint64_t weight = ((length - 1) * (part + 1) / (parts - 1)) - begin;
    // Even steps through a grid of one axis could all land in one column of the tiles that it stands for.
    constexpr std::uint64_t large_prime = 2'654'435'761;
    picks.push_back({begin + (part * large_prime % weight), weight});
  }
  picks.push_back({length - 1, 1});
  return picks;
}

/// Returns at most `most` blocks, and block 0 first. The axes get further parts in turn.
std::vector<Pick> picks_in(emulator::Dim3 grid, std::uint64_t most) {
  const std::array<std::uint64_t, 3> lengths{grid.x, grid.y, grid.z};
  std::array<std::uint64_t, 3> parts{1, 1, 1};
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
      const std::uint64_t with_one_more = parts[0] * parts[1] * parts[2] / parts[axis] * (parts[axis] + 1);
      if (parts[axis] == lengths[axis] || with_one_more > most) continue;
      ++parts[axis];
      has_grown = true;
    }
  }
  std::vector<Pick> picks;
  for (const Pick& z : picks_along(lengths[2], parts[2])) {
    for (const Pick& y : picks_along(lengths[1], parts[1])) {
      for (const Pick& x : picks_along(lengths[0], parts[0])) {
        picks.push_back({x.number + (grid.x * (y.number + grid.y * z.number)), x.weight * y.weight * z.weight});
      }
    }
  }
  return picks;
}

}  // namespace

std::optional<std::vector<BlockSample>> BlockSampler::sample(const emulator::Launch& launch, const Sampling& limits,
                                                             observers::Watcher& watcher) {
  const std::uint64_t left = limits.budget - std::min(spent_, limits.budget);
  const bool is_new = kernels_.insert(launch.kernel).second;
  std::vector<BlockSample> samples;
  if (++launches_ > launches_always_sampled && left == 0 && !is_new) return samples;

  emulator::Launch alone = launch;
  alone.only_block = 0;
  const std::optional<observers::Counts> first = watcher.rehearse(alone);
  if (!first) return std::nullopt;
  for (const Pick& pick : picks_in(launch.grid, std::min(limits.most_blocks, left / cost_of_block(*first)))) {
    alone.only_block = pick.number;
    const std::optional<observers::Counts> counts = pick.number == 0 ? first : watcher.rehearse(alone);
    if (!counts) return std::nullopt;
    spent_ += cost_of_block(*counts);
    samples.push_back({pick.weight, *counts});
  }
  return samples;
}

}  // namespace spanlab::runtime
