#include "run/emulated/line_costs.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "run/emulated/cases.hpp"

namespace spanlab::emulated {
namespace {

using result::LineCost;
using result::LineCosts;

double total(const LineCosts& costs, std::uint64_t LineCost::* measure) {
  double sum = 0;
  for (const LineCost& line : costs.lines) sum += static_cast<double>(line.*measure);
  return sum;
}

}  // namespace

bool is_counted_by_line(const grading::Case& test, std::span<const grading::Case> cases) {
  constexpr std::uint64_t largest_quick = 150'000;
  const grading::Case* chosen = nullptr;
  for (const grading::Case& other : cases) {
    if (other.spec.input != test.spec.input || size_of(other.spec) > largest_quick) continue;
    if (!chosen || course::volume_of(other.spec) > course::volume_of(chosen->spec)) chosen = &other;
  }
  // With `bench --size`, an input may have no quick case.
  if (!chosen) return test.name == cases.front().name;
  return chosen->name == test.name;
}

void add_to(LineCost& line, const observers::LineCounts& counted) {
  line.warp_instructions += counted.counts.warp_instructions;
  line.sectors += counted.counts.sectors;
  line.bank_conflicts += counted.counts.bank_conflicts;
  line.contention += counted.contention();
  line.work += counted.counts.work;
}

LineCosts line_costs_of(const course::Task& task, const std::string& case_name,
                        std::span<const observers::LineCounts> observed) {
  std::map<std::uint32_t, LineCost> lines;
  for (const observers::LineCounts& counted : observed) {
    if (counted.host_call != 0) continue;
    const std::uint32_t number = std::filesystem::path(counted.file).filename() == task.file_name() ? counted.line : 0;
    LineCost& line = lines[number];
    line.line = number;
    add_to(line, counted);
  }
  LineCosts costs{case_name};
  for (const auto& [number, line] : lines) costs.lines.push_back(line);
  return costs;
}

void keep_costliest_cases(std::vector<LineCosts>& cases) {
  std::erase_if(cases, [](const LineCosts& costs) { return costs.lines.empty(); });
  if (cases.empty()) return;
  const auto most = [&](std::uint64_t LineCost::* measure) {
    return *std::ranges::max_element(cases, {}, [&](const LineCosts& costs) { return total(costs, measure); });
  };
  constexpr double far_more = 1.5;
  std::vector<LineCosts> kept{most(&LineCost::warp_instructions)};
  for (const auto measure : {&LineCost::contention, &LineCost::bank_conflicts}) {
    const LineCosts worst = most(measure);
    const auto shows_it = [&](const LineCosts& it) { return far_more * total(it, measure) >= total(worst, measure); };
    if (std::ranges::none_of(kept, shows_it)) kept.push_back(worst);
  }
  cases = std::move(kept);
}

}  // namespace spanlab::emulated
