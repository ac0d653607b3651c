#include "run/emulated/further_cases.hpp"

#include <algorithm>
#include <numeric>

#include "run/emulated/cases.hpp"
#include "run/emulated/contract.hpp"
#include "run/predicted/prober.hpp"

namespace spanlab::emulated {
namespace {

/// A smaller case has too few blocks to show how large a tile is.
constexpr std::uint64_t least_scaled_size = 65'536;
constexpr std::uint64_t largest_hazard_size = 600'000;
/// Keeps a further case's last tile ragged.
constexpr std::uint64_t odd_remainder = 37;

struct Launches {
  std::uint64_t most_blocks = 0;
  std::uint64_t block_threads = 0;    ///< of that launch
  bool has_lone_block_after = false;  ///< a launch of one block follows a wider one
  /// The size of a block in a launch that has a thread for each block of the widest, or 0 if there is no such launch.
  std::uint64_t tile_threads = 0;

  /// Returns the most elements that a block can have, if n of them are shared out in tiles.
  [[nodiscard]] std::uint64_t tile(std::uint64_t n) const { return n / std::max<std::uint64_t>(most_blocks - 1, 1); }
};

/// Finds out what the host code launches at any size, on one kind of GPU.
class LaunchProbe {
 public:
  LaunchProbe(const build::EmulatedBuild& program, const grading::Grading& grading, const runtime::DeviceSize& device)
      : grading_(grading), prober_(program, grading, device, most_calls) {}

  Launches at(grading::Spec spec, std::uint64_t n) {
    spec.n = n;
    Launches launches;
    const runtime::Trace trace = prober_.run_dry(spec, grading_.outline(spec), {}).trace;
    for (const runtime::TracedStep& traced : trace.steps) {
      const model::Step& step = traced.step;
      if (step.kind != model::Step::Kind::launch) continue;
      launches.has_lone_block_after |= step.blocks == 1 && launches.most_blocks > 1;
      if (step.blocks <= launches.most_blocks) continue;
      launches.most_blocks = step.blocks;
      launches.block_threads = step.block_threads;
    }
    for (const runtime::TracedStep& traced : trace.steps) {
      const model::Step& step = traced.step;
      if (step.kind != model::Step::Kind::launch || step.blocks < 2 || step.blocks == launches.most_blocks) continue;
      if (step.blocks == (launches.most_blocks - 1) / step.block_threads + 1)
        launches.tile_threads = step.block_threads;
    }
    return launches;
  }

 private:
  /// Code that makes more, such as a launch for each segment, would take too long at a larger size.
  static constexpr std::uint64_t most_calls = 1000;

  const grading::Grading& grading_;
  predicted::Prober prober_;
};

/// Returns the largest cases whose only size is n, among all or among those that are searched for hazards.
std::vector<grading::Case> largest_scalable(std::span<const grading::Case> cases, bool with_hazards) {
  std::vector<grading::Case> largest;
  for (const grading::Case& test : cases) {
    if (!test.spec.parameters.empty() || test.spec.n < least_scaled_size || (with_hazards && !test.hazards)) continue;
    if (CaseName::parse(test.name).n != test.spec.n || test.name.ends_with(instructors_case_mark)) continue;
    if (!largest.empty() && largest.front().spec.n < test.spec.n) largest.clear();
    largest.push_back(test);
  }
  return largest;
}

/// Returns the size at which a grid that follows the number of multiprocessors comes round twice on the small GPU.
std::optional<std::uint64_t> size_for_small_gpu(LaunchProbe& small, LaunchProbe& full, const grading::Spec& spec) {
  const Launches capped = small.at(spec, largest_case_size);
  if (capped.most_blocks >= full.at(spec, largest_case_size).most_blocks) return std::nullopt;
  const Launches tested = small.at(spec, spec.n);
  // If the grid is full already, it does not show how large a tile is.
  const std::uint64_t tile = tested.most_blocks < capped.most_blocks ? tested.tile(spec.n) : 0;
  return std::clamp(2 * capped.most_blocks * tile + odd_remainder, spec.n, std::max(spec.n, largest_hazard_size));
}

/// Returns the size at which something new happens on the full GPU, and what that is; or a size that has been tested.
std::pair<std::uint64_t, std::string_view> size_for_full_gpu(std::uint64_t n, const Launches& tested,
                                                             const Launches& largest) {
  constexpr std::uint64_t most_block_threads = 1024;
  if (tested.most_blocks < 2 || largest.most_blocks <= tested.most_blocks) return {n, {}};
  const std::uint64_t tile = tested.tile(n);
  const bool stops_growing = largest.most_blocks * tile < largest_case_size - largest_case_size / 8;
  if (stops_growing) {
    return {(largest.most_blocks + largest.most_blocks / 8) * tile + odd_remainder,
            "your grid has stopped growing, so each block has more to do than before"};
  }
  // A tile's total is first needed by the tile after the next.
  return {tested.has_lone_block_after ? tile * (std::max(tile, most_block_threads) + 1) + odd_remainder : n,
          "the launch of one block that follows your wide launch has more partial results to take in"};
}

/// Returns the largest size below the spec's at which the widest launch has at most so many blocks.
std::uint64_t size_with_blocks(LaunchProbe& probe, const grading::Spec& spec, std::uint64_t blocks) {
  std::uint64_t low = 1;
  for (std::uint64_t high = spec.n; high - low > 1;) {
    const std::uint64_t middle = std::midpoint(low, high);
    (probe.at(spec, middle).most_blocks <= blocks ? low : high) = middle;
  }
  return low;
}

}  // namespace

std::vector<FurtherCase> cases_for_launches(const build::EmulatedBuild& program, const grading::Grading& grading,
                                            std::span<const grading::Case> cases, std::uint64_t seed) {
  const std::vector<grading::Case> largest = largest_scalable(cases, false);
  const std::vector<grading::Case> searched = largest_scalable(cases, true);
  std::vector<FurtherCase> further;
  if (largest.empty()) return further;
  try {
    const grading::Case& model = largest.front();
    LaunchProbe full(program, grading, {});
    LaunchProbe small(program, grading, {.multiprocessors = few_multiprocessors});
    const std::vector<grading::Case>& repeated = searched.empty() ? largest : searched;
    if (const auto n = size_for_small_gpu(small, full, repeated.front().spec)) {
      for (const grading::Case& test : searched.empty() ? std::vector{model} : searched) {
        further.push_back(
            {resized(test, *n, few_multiprocessors, seed),
             "the GPU is a small one, so a grid that follows its size has fewer blocks, each with more to do"});
      }
      return further;
    }
    const auto add_without_hazards = [&](std::uint64_t n, std::string_view reason) {
      further.emplace_back(FurtherCase{resized(model, n, 0, seed), reason}).test.hazards = false;
    };
    const Launches tested = full.at(model.spec, model.spec.n);
    if (tested.tile_threads > 0) {
      const std::uint64_t filling = size_with_blocks(full, model.spec, tested.tile_threads);
      add_without_hazards(filling, "a launch with a thread for each tile has exactly one full block");
    }
    const auto [n, reason] = size_for_full_gpu(model.spec.n, tested, full.at(model.spec, largest_case_size));
    if (n > model.spec.n) add_without_hazards(std::min(n, largest_case_size), reason);
  } catch (const predicted::NoPrediction&) {  // NOLINT(bugprone-empty-catch): its host code cannot run without data
  }
  return further;
}

std::optional<grading::Case> case_with_more_items(const course::Task& task, const course::Bound& bound,
                                                  const grading::Case& test, const CaseOutcome& outcome,
                                                  std::uint64_t seed) {
  if (bound.items_per_thread == 0 || test.costs != grading::Costs::bounded || !outcome.cost) return std::nullopt;
  if (!bound.applies_to(test.spec.input, test.spec.op, test.spec.n)) return std::nullopt;
  const std::uint64_t threads = std::min(outcome.cost->counts.threads, test.spec.n);
  const std::uint64_t n = std::min(threads * bound.items_per_thread, largest_case_size);
  if (n <= test.spec.n || keeps(task, bound, *outcome.cost, nullptr).value_or(true)) return std::nullopt;
  grading::Case larger = resized(test, n, few_multiprocessors, seed);
  larger.costs = grading::Costs::bounded;
  return larger;
}

}  // namespace spanlab::emulated
