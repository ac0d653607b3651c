#include "run/predicted/block_counts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "emulator/launch.hpp"
#include "run/predicted/extension.hpp"
#include "run/predicted/launch_counts.hpp"

namespace spanlab::predicted {
namespace {

using observers::Counts;
using observers::Measure;
using runtime::TracedStep;

std::uint64_t times(std::uint64_t count, double factor) {
  return static_cast<std::uint64_t>(std::min(std::round(static_cast<double>(count) * factor), 0x1p62));
}

/// `scale` multiplies the samples' weights.
Counts sum_of_samples(const std::vector<runtime::BlockSample>& samples, double scale) {
  Counts counts;
  for (const Measure& measure : observers::measures()) {
    const bool adds_up = scope_of(measure) == Scope::grid && measure.field != &Counts::scattered_range;
    std::uint64_t& total = counts.*measure.field;
    for (const auto& [weight, block] : samples) {
      total = adds_up ? total + times(block.*measure.field, scale * static_cast<double>(weight))
                      : std::max(total, block.*measure.field);
    }
  }
  return counts;
}

/// To a block that runs alone, all data is new. Together, the blocks can touch only what the arguments point into, so
/// beyond that they find in L2 what others have fetched.
void share_the_data(Counts& counts, const runtime::Reach& reach) {
  if (reach.bytes == 0) return;
  counts.footprint_written = std::min(counts.footprint_written, reach.writable_bytes);
  // A kernel that writes all that it reaches works in place.
  const std::uint64_t readable =
      reach.bytes > counts.footprint_written ? reach.bytes - counts.footprint_written : reach.bytes;
  if (counts.footprint_read <= readable) return;
  const double new_part = static_cast<double>(readable + counts.scattered_bytes) /
                          static_cast<double>(counts.footprint_read + counts.scattered_bytes);
  // The blocks that start together all wait for the first fetch.
  constexpr double threads_at_once = emulator::h100::multiprocessors * emulator::h100::max_threads_per_multiprocessor;
  const double first_wave = std::min(1.0, threads_at_once / static_cast<double>(counts.threads));
  const std::uint64_t memory_trips = times(counts.path_memory_trips, std::max(new_part, first_wave));
  counts.path_l2_trips += counts.path_memory_trips - std::min(memory_trips, counts.path_memory_trips);
  counts.path_memory_trips = memory_trips;
  counts.footprint_read = readable;
}

/// No sample sees the other blocks in its queues. But some address has at least the average.
void share_the_queues(Counts& counts) {
  if (counts.footprint_written == 0) return;
  const auto on_each = [&](std::uint64_t writes, double bytes) {
    return times(writes, std::min(1.0, bytes / static_cast<double>(counts.footprint_written)));
  };
  constexpr double word_bytes = 4;
  constexpr double line_bytes = 128;
  constexpr double atomic_queue_bytes = 512;
  counts.hottest_address = std::max(counts.hottest_address, on_each(counts.global_atomics, word_bytes));
  counts.hottest_line = std::max(counts.hottest_line, on_each(counts.global_atomics, line_bytes));
  counts.hot_atomic_turns = std::max(counts.hot_atomic_turns, on_each(counts.atomic_turns, atomic_queue_bytes));
  counts.queued_span = std::max(counts.queued_span, counts.hottest_address);
}

void set_counts(TracedStep& launch, Counts counts) {
  count_shape(launch.step, counts);
  share_the_data(counts, launch.reach);
  share_the_queues(counts);
  launch.step.counts = counts;
}

std::vector<const Counts*> counts_of_launches(const runtime::Trace& trace) {
  std::vector<const Counts*> all;
  for (const TracedStep& traced : trace.steps) {
    if (is_launch(traced)) all.push_back(&traced.step.counts);
  }
  return all;
}

}  // namespace

void count_from_samples(runtime::Trace& trace) {
  std::map<std::string, const TracedStep*> last_sampled;
  for (TracedStep& launch : trace.steps) {
    if (!is_launch(launch)) continue;
    if (!launch.samples.empty()) last_sampled[launch.kernel] = &launch;
    const TracedStep& sampled = *last_sampled.at(launch.kernel);
    const double scale = static_cast<double>(launch.step.blocks) / static_cast<double>(sampled.step.blocks);
    set_counts(launch, sum_of_samples(sampled.samples, scale));
  }
}

bool count_from_smaller(runtime::Trace& trace, const runtime::Trace& half, const runtime::Trace& quarter) {
  const std::vector<const Counts*> at_half = counts_of_launches(half);
  const std::vector<const Counts*> at_quarter = counts_of_launches(quarter);
  if (at_half.size() != counts_of_launches(trace).size() || at_quarter.size() != at_half.size()) return false;
  std::size_t place = 0;
  for (TracedStep& launch : trace.steps) {
    if (!is_launch(launch)) continue;
    Counts counts = *at_half[place];
    for (const Measure& measure : observers::measures()) {
      const auto before = static_cast<double>(at_quarter[place]->*measure.field);
      std::uint64_t& count = counts.*measure.field;
      if (before == 0 || static_cast<double>(count) <= before) continue;
      count = times(count, std::exp2(std::round(std::log2(static_cast<double>(count) / before))));
    }
    set_counts(launch, counts);
    ++place;
  }
  return true;
}

}  // namespace spanlab::predicted
