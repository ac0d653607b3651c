#include "run/predicted/launch_series.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace spanlab::predicted {
namespace {

using runtime::TracedStep;

constexpr std::size_t most_sizes = 5;
constexpr std::size_t fewest_sizes = 3;
/// This many are followed from each end. No recursion is deeper, and one launch per segment needs no more series.
constexpr std::size_t most_places = 32;

struct Launches {
  const SampledRun* run = nullptr;
  std::vector<const TracedStep*> steps;
};

double accesses_of(const SampledLaunch& sampled) {
  const observers::Counts& counts = sampled.launch->step.counts;
  return static_cast<double>(counts.global_reads + counts.global_writes + counts.global_atomics);
}

/// Finds what grows in the series, and drops the sizes from before the grid began or stopped growing.
void classify(LaunchSeries& series) {
  std::vector<SampledLaunch>& launches = series.launches;
  const std::size_t fewest = std::min(fewest_sizes, launches.size());
  const SampledLaunch largest = series.largest();
  const SampledLaunch earlier = launches[launches.size() - fewest];
  series.grid_grows = largest.blocks() != earlier.blocks();
  series.load_grows = accesses_of(largest) > 1.5 * accesses_of(earlier);
  const auto is_early = [&](const SampledLaunch& sampled) {
    return series.grid_grows ? sampled.blocks() == 1 : sampled.blocks() != largest.blocks();
  };
  while (launches.size() > fewest && is_early(launches.front())) launches.erase(launches.begin());
}

/// Detects a launch of another level. A recursion with one level fewer has a far larger launch in the same place.
bool is_larger(const SampledLaunch& a, const SampledLaunch& b) {
  constexpr double far = 8;
  return a.blocks() > far * b.blocks() ||
         (accesses_of(a) > far * accesses_of(b) && a.launch->arguments != b.launch->arguments);
}

/// Builds the series for one place. `by_run` starts with the largest run.
LaunchSeries series_at(std::span<const Launches> by_run, std::size_t place, bool is_from_the_end) {
  LaunchSeries series{.place = place, .is_from_the_end = is_from_the_end};
  for (const auto& [run, steps] : by_run) {
    if (place >= steps.size()) break;
    const SampledLaunch sampled{run, steps[is_from_the_end ? steps.size() - 1 - place : place]};
    if (!series.launches.empty() && is_larger(sampled, series.launches.back())) break;
    series.launches.push_back(sampled);
  }
  std::ranges::reverse(series.launches);
  classify(series);
  return series;
}

enum class Role : std::uint8_t { constant, size, other };

/// Classifies a word of the arguments. A size roughly doubles when n does, and padding may hold anything.
Role role_of(const LaunchSeries& series, std::size_t word) {
  constexpr double least_step = 1.3;
  constexpr double most_step = 3.2;
  const auto recent = std::span(series.launches).last(std::min(fewest_sizes, series.launches.size()));
  bool is_constant = true;
  bool is_size = recent.size() > 1;
  for (std::size_t i = 1; i < recent.size(); ++i) {
    const double before = recent[i - 1].launch->arguments[word];
    const double after = recent[i].launch->arguments[word];
    is_constant = is_constant && after == before;
    is_size = is_size && before > 0 && after >= least_step * before && after <= most_step * before;
  }
  if (is_constant) return Role::constant;
  return is_size ? Role::size : Role::other;
}

double ratio_of(std::uint64_t a, std::uint64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

/// Returns whether an argument has grown as n has, or is a variable of the input that keeps up with n, such as m.
bool follows_the_input(std::uint32_t before, std::uint32_t after, const SampledRun& largest, const SampledRun& call) {
  const double ratio = ratio_of(after, before) / ratio_of(call.n, largest.n);
  const double rounding = std::min(0.4, 1.5 / before + 1.5 / after);
  if (std::abs(ratio - 1) <= rounding) return true;
  return ratio > 0.4 && std::ranges::any_of(largest.variables, [&](const auto& variable) {
           const auto same = call.variables.find(variable.first);
           return variable.second == before && same != call.variables.end() && same->second == after;
         });
}

LaunchMatch match_with(const LaunchSeries& series, const TracedStep& launch, const SampledRun& call) {
  const SampledLaunch& largest = series.largest();
  double largest_ratio = 0;
  double of_input = std::numeric_limits<double>::infinity();
  for (std::size_t word = 0; word < launch.arguments.size(); ++word) {
    if (role_of(series, word) != Role::size || launch.arguments[word] == 0) continue;
    const std::uint32_t before = largest.launch->arguments[word];
    const double ratio = ratio_of(launch.arguments[word], before);
    largest_ratio = std::max(largest_ratio, ratio);
    if (follows_the_input(before, launch.arguments[word], *largest.run, call)) of_input = std::min(of_input, ratio);
  }
  if (std::isfinite(of_input)) return {&series, of_input, static_cast<double>(call.n), true};
  if (largest_ratio > 0) return {&series, largest_ratio, largest_ratio * static_cast<double>(largest.run->n), true};
  const double ratio =
      series.grid_grows ? ratio_of(launch.step.blocks, largest.launch->step.blocks) : ratio_of(call.n, largest.run->n);
  return {&series, ratio, ratio * static_cast<double>(largest.run->n), false};
}

double doublings_between(double a, double b) { return std::abs(std::log2((a + 1) / (b + 1))); }

/// Returns whether the same accesses still touch more lines at each size. That happens only while a stride is small.
bool is_spreading(const LaunchSeries& series) {
  if (series.grid_grows || series.load_grows) return false;
  const observers::Counts& largest = series.largest().launch->step.counts;
  const observers::Counts& before = series.launches.rbegin()[1].launch->step.counts;
  const auto spread = [](const observers::Counts& counts) { return static_cast<double>(counts.cache_passes); };
  return spread(largest) > 1.3 * spread(before);
}

/// Returns, in doublings, how far the arguments are from the series' own, plus a penalty for an uncertain grid.
double distance_of(const LaunchMatch& match, const TracedStep& launch) {
  constexpr double unpenalised_blocks = 4;
  constexpr double few_blocks_cost = 10;
  constexpr double weight_of_a_larger_share = 0.5;
  const LaunchSeries& series = *match.series;
  const SampledLaunch& largest = series.largest();
  const auto blocks = static_cast<double>(launch.step.blocks);

  double distance = doublings_between(launch.step.block_threads, largest.launch->step.block_threads);
  for (std::size_t word = 0; word < launch.arguments.size(); ++word) {
    const Role role = role_of(series, word);
    const double expected = largest.launch->arguments[word] * (role == Role::size ? match.ratio : 1);
    if (role != Role::other) distance += doublings_between(launch.arguments[word], expected);
  }
  if (blocks > largest.blocks())
    distance += few_blocks_cost * std::max(0.0, std::log2(unpenalised_blocks / largest.blocks()));
  if (series.launches.size() < fewest_sizes || is_spreading(series)) distance += few_blocks_cost;

  const double share = std::log2(match.ratio * largest.blocks() / blocks);
  if (series.grid_grows) return distance + (share < 0 ? -share : weight_of_a_larger_share * share);
  return distance + (series.load_grows ? weight_of_a_larger_share * std::max(0.0, share) : 0);
}

}  // namespace

KernelHistory::KernelHistory(const std::string& kernel, std::span<const SampledRun> runs) {
  std::vector<Launches> by_run;
  for (auto run = runs.rbegin(); run != runs.rend() && by_run.size() < most_sizes; ++run) {
    by_run.push_back({&*run});
    for (const TracedStep& step : run->trace.steps) {
      if (step.kernel == kernel) by_run.back().steps.push_back(&step);
    }
  }
  const std::size_t launches = by_run.front().steps.size();
  const bool is_steady = std::ranges::all_of(by_run | std::views::take(fewest_sizes),
                                             [&](const Launches& each) { return each.steps.size() == launches; });
  steady_launches_ = is_steady && launches <= most_places ? launches : 0;
  for (std::size_t place = 0; place < std::min(launches, most_places); ++place) {
    for (const bool is_from_the_end : {false, true}) all_series_.push_back(series_at(by_run, place, is_from_the_end));
  }
}

std::vector<LaunchMatch> KernelHistory::matches_for(const TracedStep& launch, std::size_t place, std::size_t launches,
                                                    const SampledRun& call) const {
  constexpr double near = 6.5;
  // This weight only breaks ties between series that are otherwise alike.
  constexpr double weight_of_place = 1e-3;
  std::vector<LaunchMatch> matches;
  for (const LaunchSeries& series : all_series_) {
    const std::size_t own_place = series.is_from_the_end ? launches - 1 - place : place;
    if (launches == steady_launches_ && series.place != own_place) continue;
    LaunchMatch& match = matches.emplace_back(match_with(series, launch, call));
    match.distance =
        distance_of(match, launch) +
        weight_of_place * doublings_between(static_cast<double>(own_place), static_cast<double>(series.place));
  }
  std::ranges::stable_sort(matches, {}, &LaunchMatch::distance);
  std::erase_if(matches,
                [limit = matches.front().distance + near](const LaunchMatch& each) { return each.distance > limit; });
  return matches;
}

}  // namespace spanlab::predicted
