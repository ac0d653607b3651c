#include "run/emulated/costly_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "support/text.hpp"

namespace spanlab::emulated {
namespace {

using observers::Counts;
using observers::LineCounts;

/// What is counted by line for some measures. No line has a span or a maximum, so those go by what they are made of.
struct LineShare {
  std::string_view measures;  ///< with spaces between them
  std::string_view name;
  std::uint64_t (*count)(const LineCounts&);
};

template <std::uint64_t Counts::*... fields>
std::uint64_t sum_of(const LineCounts& line) {
  return ((line.counts.*fields) + ...);
}

std::uint64_t queued_writes_of(const LineCounts& line) { return line.queued_writes; }

constexpr auto line_shares = std::to_array<LineShare>({
    {"work useful_work", "work", sum_of<&Counts::work>},
    {"applications", "applications of op", sum_of<&Counts::applications>},
    {"span simd_steps warp_steps thread_work warp_work", "steps of op", sum_of<&Counts::simd_steps>},
    {"instructions warp_instructions instruction_span queued_span", "warp instructions",
     sum_of<&Counts::warp_instructions>},
    {"hottest_address hottest_line useful_hottest_address useful_global_collisions", "writes that queue",
     queued_writes_of},
    {"traffic traffic_read traffic_written", "traffic", sum_of<&Counts::traffic>},
    {"sectors", "sectors", sum_of<&Counts::sectors>},
    {"global_reads thread_read_bytes block_read_bytes useful_input_bytes", "global loads",
     sum_of<&Counts::global_reads>},
    {"global_writes thread_writes warp_writes block_writes global_updates stored_values", "global writes",
     sum_of<&Counts::global_writes, &Counts::global_atomics>},
    {"global_atomics", "global atomics", sum_of<&Counts::global_atomics>},
    {"shared_reads", "shared loads", sum_of<&Counts::shared_reads>},
    {"shared_writes shared_updates", "shared writes", sum_of<&Counts::shared_writes, &Counts::shared_atomics>},
    {"shared_atomics", "shared atomics", sum_of<&Counts::shared_atomics>},
    {"common_updates striped_cells", "writes",
     sum_of<&Counts::global_writes, &Counts::global_atomics, &Counts::shared_writes, &Counts::shared_atomics>},
    {"compare_and_swaps useful_swaps", "compare-and-swaps", sum_of<&Counts::compare_and_swaps>},
    {"shared_collisions useful_shared_collisions", "shared collisions", sum_of<&Counts::shared_collisions>},
    {"bank_conflicts", "bank conflicts", sum_of<&Counts::bank_conflicts>},
    {"flops", "floating-point operations", sum_of<&Counts::flops>},
    {"barriers", "barriers", sum_of<&Counts::barriers>},
    {"shuffles", "shuffles", sum_of<&Counts::shuffles>},
    {"votes", "votes", sum_of<&Counts::votes>},
    {"launches useful_launches streams useful_streams", "launches", sum_of<&Counts::launches>},
    {"blocks", "blocks", sum_of<&Counts::blocks>},
    {"warps threads", "threads", sum_of<&Counts::threads>},
    {"scratch_bytes", "scratch memory", sum_of<&Counts::scratch_bytes>},
    {"bytes_to_host", "bytes copied to the host", sum_of<&Counts::bytes_to_host>},
    {"bytes_from_host", "bytes copied from the host", sum_of<&Counts::bytes_from_host>},
});

const LineShare* share_for(std::string_view measure) {
  const auto* found = std::ranges::find_if(line_shares, [&](const LineShare& it) {
    return mentions(fmt::format(" {} ", it.measures), fmt::format(" {} ", measure));
  });
  return found == line_shares.end() ? nullptr : found;
}

/// Returns the kernel that sets a span or a maximum, or null for a measure to which all lines add.
const observers::KernelCounts* deciding_kernel(std::string_view name, const observers::Observation& seen) {
  const auto measure = std::ranges::find(observers::measures(), name, &observers::Measure::name);
  if (measure == observers::measures().end() || seen.kernels.empty() || name == "streams") return nullptr;
  if (measure->combine == observers::Measure::Combine::sum && !name.ends_with("span")) return nullptr;
  return &*std::ranges::max_element(seen.kernels, {}, [&](const auto& it) { return it.counts.*measure->field; });
}

}  // namespace

std::vector<observers::Location> costly_lines(std::string_view counted, const observers::Observation& seen) {
  constexpr std::size_t most_lines = 3;
  constexpr double least_percent = 10;
  counted.remove_prefix(std::min(counted.find_first_not_of("( *.0123456789"), counted.size()));
  const std::string_view measure = counted.substr(0, counted.find_first_of(" +-*/)"));
  const observers::KernelCounts* kernel = deciding_kernel(measure, seen);
  const bool is_queue =
      measure == "queued_span" && kernel != nullptr && kernel->counts.queued_span > 2 * kernel->counts.instruction_span;
  const LineShare* share = share_for(is_queue ? "hottest_address" : measure);
  if (share == nullptr) return {};

  std::map<std::pair<std::string, std::uint32_t>, std::uint64_t> by_place;
  std::uint64_t total = 0;
  for (const LineCounts& line : seen.lines) {
    if (kernel != nullptr && (line.host_call != 0 || std::cmp_not_equal(line.kernel, kernel - seen.kernels.data())))
      continue;
    total += share->count(line);
    if (line.line != 0 && share->count(line) > 0) by_place[{line.file, line.line}] += share->count(line);
  }
  std::vector<std::pair<std::pair<std::string, std::uint32_t>, std::uint64_t>> ranked(by_place.begin(), by_place.end());
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& it) { return it.second; });
  std::vector<observers::Location> places;
  for (const auto& [place, count] : ranked) {
    const double percent = 100 * static_cast<double>(count) / static_cast<double>(total);
    if (places.size() == most_lines || (!places.empty() && percent < least_percent)) break;
    places.push_back(
        {place.first, place.second,
         fmt::format("{:.0f}% of {} {}", percent, kernel != nullptr ? "its kernel's" : "the", share->name)});
  }
  // A library's own kernel has no line of the user's but the call that launched it.
  if (places.empty() && kernel != nullptr && kernel->location.line != 0) places.push_back(kernel->location);
  return places;
}

}  // namespace spanlab::emulated
