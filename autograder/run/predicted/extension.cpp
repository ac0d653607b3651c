#include "run/predicted/extension.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <tuple>

#include "ptx/debug_info.hpp"
#include "run/predicted/launch_counts.hpp"

namespace spanlab::predicted {
namespace {

/// Extrapolating by this factor shows more of a count's growth than the sizes that ran do.
constexpr double far_larger = 64;

using observers::Counts;
using observers::Measure;
using runtime::TracedStep;

constexpr std::size_t most_samples = 5;

/// The test's tolerance is wide enough for the noise of a random input with a heavy tail.
constexpr double tolerance = 1.4;

/// Extends the launches of one call, and each distinct one only once.
class LaunchExtender {
 public:
  LaunchExtender(std::span<const SampledRun> runs, const SampledRun& call) : runs_(runs), call_(call) {
    for (const TracedStep& traced : call.trace.steps) {
      if (is_launch(traced)) ++kernels_.try_emplace(traced.kernel, traced.kernel, runs).first->second.launches;
    }
  }

  /// Returns the counts of the next launch. Call it for each launch in order.
  const ExtendedLaunch& next(const TracedStep& launch) {
    constexpr std::size_t many = 64;
    Kernel& kernel = kernels_.at(launch.kernel);
    const std::size_t place = kernel.done++;
    const auto [known, is_new] = kernel.extended.try_emplace(
        {std::min(place, many), launch.step.blocks, launch.step.block_threads, launch.arguments});
    if (is_new && kernel.history.is_empty()) {
      const std::uint64_t largest = runs_.back().n;
      known->second.needed_size = 2 * largest;
      known->second.doubt =
          fmt::format("at this size it launches `{}`, which it did not at n = {}, the largest that ran",
                      ptx::short_name(launch.kernel), sample_size_text(largest));
    } else if (is_new) {
      known->second = extend_launch(launch, kernel.history.matches_for(launch, place, kernel.launches, call_), call_);
    }
    return known->second;
  }

 private:
  struct Kernel {
    Kernel(const std::string& name, std::span<const SampledRun> runs) : history(name, runs) {}

    KernelHistory history;
    std::size_t launches = 0;
    std::size_t done = 0;
    std::map<std::tuple<std::size_t, std::uint64_t, std::uint32_t, std::vector<std::uint32_t>>, ExtendedLaunch>
        extended;
  };

  std::span<const SampledRun> runs_;
  const SampledRun& call_;
  std::map<std::string, Kernel> kernels_;
};

/// Returns a slower law if the fast part of a total stays small, like the n log n of one binary search for each tile.
Law leading_law(Law law, const Sample& last, const Sample& extended) {
  if (law == Law::linear && extended.size >= far_larger * last.size && extended.count < 2 * last.count)
    return Law::logarithmic;
  constexpr double least_part = 0.25;
  const double for_each_element = (extended.count / extended.size) / (last.count / last.size);
  const double if_all = std::log2(extended.size) / std::log2(last.size);
  return law == Law::n_log_n && for_each_element - 1 < least_part * (if_all - 1) ? Law::linear : law;
}

/// Names each total's growth: that of its fastest launch, or faster if launches multiply. Copies are fitted by totals.
std::map<std::string, std::string> name_growth(std::span<const SampledRun> runs, std::uint64_t n,
                                               const runtime::Trace& trace, std::span<const Law> of_launches) {
  const std::span<const SampledRun> recent_runs = runs.last(std::min(most_samples, runs.size()));
  std::vector<Counts> totals;
  totals.reserve(recent_runs.size());
  for (const SampledRun& run : recent_runs) totals.push_back(total_of(run.trace));
  const Counts total = total_of(trace);
  Counts outside{.scratch_bytes = trace.scratch_bytes};
  for (const TracedStep& traced : trace.steps) {
    if (!is_launch(traced)) observers::accumulate(outside, traced.step.counts);
  }
  const bool launches_multiply = total.launches > totals.front().launches;

  std::map<std::string, std::string> growth;
  for (std::size_t i = 0; i < of_launches.size(); ++i) {
    const Measure& measure = observers::measures()[i];
    std::vector<Sample> samples;
    samples.reserve(recent_runs.size());
    for (std::size_t r = 0; r < recent_runs.size(); ++r) {
      samples.push_back({static_cast<double>(recent_runs[r].n), static_cast<double>(totals[r].*measure.field)});
    }
    const Fit fit = fit_growth(samples);
    const auto count = static_cast<double>(total.*measure.field);
    Law law = of_launches[i];
    const bool adds_up = launches_multiply && measure.combine == Measure::Combine::sum;
    if (adds_up && count > samples.front().count) law = std::max(law, Law::logarithmic);
    const bool is_outside_launches = outside.*measure.field > 2 * samples.back().count;
    if ((adds_up || is_outside_launches) && is_trusted(fit.law)) law = std::max(law, fit.law);
    if (count == 0 || !is_trusted(law)) continue;
    const Sample extended{static_cast<double>(n), count};
    // Levels that run beside a copy fit no law exactly, but the launches at the real n still show the growth.
    if (adds_up && law == Law::linear && count >= far_larger * samples.back().count) law = Law::n_log_n;
    growth.emplace(measure.name, name_of(leading_law(law, samples.back(), extended)));
  }
  return growth;
}

/// Returns whether two counts are within a factor of each other, or too small to matter.
bool agree(std::uint64_t a, std::uint64_t b, double factor, double slack) {
  return static_cast<double>(std::max(a, b)) <= factor * static_cast<double>(std::min(a, b)) + slack;
}

}  // namespace

Counts total_of(const runtime::Trace& trace) {
  Counts total{.scratch_bytes = trace.scratch_bytes};
  std::set<std::uint32_t> streams;
  for (const TracedStep& traced : trace.steps) {
    observers::accumulate(total, traced.step.counts);
    if (is_launch(traced)) streams.insert(traced.step.stream);
  }
  total.streams = streams.size();
  return total;
}

Extension extend(std::span<const SampledRun> runs, const SampledRun& dry_run) {
  Extension extension{dry_run.trace};
  LaunchExtender launches(runs, dry_run);
  std::vector<Law> laws(observers::measures().size());
  std::uint64_t rough_instructions = 0;
  for (TracedStep& traced : extension.trace.steps) {
    if (!is_launch(traced)) continue;
    const ExtendedLaunch& extended = launches.next(traced);
    traced.step.counts = extended.counts;
    // A lone block leaves the rest of the GPU idle.
    constexpr std::uint64_t idle_multiprocessors = 100;
    const std::uint64_t weight = traced.step.blocks == 1 ? idle_multiprocessors : 1;
    if (extended.is_rough) rough_instructions += weight * extended.counts.warp_instructions;
    for (std::size_t i = 0; i < extended.laws.size(); ++i) laws[i] = std::max(laws[i], extended.laws[i]);
    if (!extension.doubt.empty()) continue;
    extension.doubt = extended.doubt;
    extension.needed_size =
        extended.doubt.empty() ? std::max(extension.needed_size, extended.needed_size) : extended.needed_size;
  }
  constexpr std::uint64_t minor_part = 10;
  extension.is_rough = rough_instructions > total_of(extension.trace).warp_instructions / minor_part;
  extension.growth = name_growth(runs, dry_run.n, extension.trace, laws);
  return extension;
}

std::optional<Miss> miss_between(const Counts& expected, const Counts& counted, std::uint64_t n,
                                 std::string_view fault) {
  // The work of a look-back depends on the schedule, but is small compared with the rest.
  const double few = 256 + static_cast<double>(counted.warp_instructions) / 100;
  std::optional<Miss> miss;
  for (const Measure& measure : observers::measures()) {
    const bool is_tested = measure.field == &Counts::instructions || measure.field == &Counts::sectors ||
                           measure.field == &Counts::global_atomics;
    if (!is_tested || agree(expected.*measure.field, counted.*measure.field, tolerance, few)) continue;
    miss = {fmt::format("{}: at n = {} it expects {} for `{}`, and {} were counted", fault, sample_size_text(n),
                        expected.*measure.field, measure.name, counted.*measure.field),
            agree(expected.*measure.field, counted.*measure.field, tolerance * tolerance, few)};
    if (!miss->is_mild) break;
  }
  return miss;
}

std::optional<Miss> validate_on_largest_sample(std::span<const SampledRun> runs, const SampledRun& dry_run) {
  const Counts counted = total_of(runs.back().trace);
  const Counts expected = total_of(extend(runs.first(runs.size() - 1), dry_run).trace);
  const auto launches = static_cast<std::uint64_t>(std::ranges::count_if(dry_run.trace.steps, is_launch));
  const bool has_all_launches = expected.launches == launches;
  if (launches != counted.launches || (has_all_launches && !agree(expected.blocks, counted.blocks, tolerance, 2))) {
    return Miss{unforeseen_at(dry_run.n)};
  }
  return miss_between(expected, counted, dry_run.n, "the fit fails on a size that it has not seen");
}

std::string unforeseen_at(std::uint64_t n) {
  return fmt::format(
      "the host code chooses its launches by results that it reads from the device, and at n = {} those could not be "
      "foreseen from smaller sizes",
      sample_size_text(n));
}

std::string sample_size_text(std::uint64_t n) {
  return std::has_single_bit(n) ? fmt::format("2^{}", std::countr_zero(n)) : std::to_string(n);
}

}  // namespace spanlab::predicted
