#include "report/line_costs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "report/cases.hpp"
#include "support/encoding.hpp"

namespace spanlab::report {
namespace {

using result::LineCost;
using result::PlacedCost;

/// A line ranks by its largest share of any measure, so that the one line with bank conflicts is never left out.
std::vector<const PlacedCost*> costliest(std::span<const PlacedCost> lines, const LineCost& total, std::size_t most) {
  const auto largest_share = [&](const PlacedCost* line) {
    double share = 0;
    for (const auto& [heading, field] : line_measures) {
      if (total.*field > 0)
        share = std::max(share, static_cast<double>(line->cost.*field) / static_cast<double>(total.*field));
    }
    return share;
  };
  std::vector<const PlacedCost*> chosen;
  for (const PlacedCost& line : lines) chosen.push_back(&line);
  std::ranges::stable_sort(chosen, std::greater{}, largest_share);
  chosen.resize(std::min(chosen.size(), most));
  std::ranges::sort(chosen);
  std::ranges::stable_partition(chosen, [](const PlacedCost* line) { return line->cost.line != 0; });
  return chosen;
}

}  // namespace

std::string render_line_costs(std::span<const PlacedCost> lines, std::size_t most, const Style& style) {
  if (std::ranges::all_of(lines, [](const PlacedCost& it) { return it.cost.line == 0; })) return {};
  LineCost total;
  for (const PlacedCost& line : lines) {
    for (const auto& [heading, field] : line_measures) total.*field += line.cost.*field;
  }
  std::vector<std::vector<std::string>> rows{{style.paint(Tone::faint, "line")}};
  for (const auto& [heading, field] : line_measures) {
    rows[0].push_back(total.*field > 0 ? style.paint(Tone::faint, heading) : "");
  }
  for (const PlacedCost* line : costliest(lines, total, most)) {
    const bool is_placed = line->cost.line != 0;
    const std::string file = std::filesystem::path(line->location.file).filename();
    rows.push_back({is_placed ? printable(fmt::format("{}:{}", file, line->cost.line)) : "elsewhere"});
    for (const auto& [heading, field] : line_measures) {
      rows.back().push_back(line->cost.*field > 0 ? grouped(line->cost.*field) : "");
    }
    rows.back().push_back(is_placed ? printable(line->location.source) : "(code of the kit, or of a library)");
  }
  std::string text = table(rows, "l" + std::string(line_measures.size(), 'r') + "l", indent);
  if (lines.size() <= most) return text;
  return text +
         indented(fmt::format("These are the {} costliest of {} lines. --json has them all.", most, lines.size()),
                  indent);
}

std::string render_line_costs(const result::TaskResult& task, const result::LineCosts& costs, const Style& style) {
  constexpr std::size_t most_lines = 40;
  std::vector<PlacedCost> lines;
  lines.reserve(costs.lines.size());
  for (const LineCost& cost : costs.lines) {
    lines.push_back(
        {{file_of(task), cost.line, "", cost.line == 0 ? "" : result::source_line(task.source, cost.line)}, cost});
  }
  return render_line_costs(lines, most_lines, style);
}

}  // namespace spanlab::report
