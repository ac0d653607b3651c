#include "report/finding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/cases.hpp"
#include "result/function_line.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

using result::Finding;
using result::Location;

std::string render_at(const Location& place, const Finding& finding, std::string_view more, const Style& style) {
  const std::string in_case = finding.case_name.empty() ? "" : fmt::format("(case {}) ", printable(finding.case_name));
  std::string text = fmt::format(
      "{} {} {} {}\n", style.paint(Tone::strong, fmt::format("{}:{}:", printable(place.file), place.line)),
      style.paint(tone_of(finding.severity), fmt::format("{}:", name_of(finding.severity))), printable(finding.message),
      style.paint(Tone::faint, fmt::format("{}[{}]", in_case, name_of(finding.kind))));
  std::vector<std::vector<std::string>> places;
  places.reserve(finding.locations.size());
  for (const Location& at : finding.locations) {
    places.push_back({printable(at.line > 0 ? fmt::format("{}:{}", at.file, at.line) : at.file), printable(at.role),
                      style.paint(Tone::strong, printable(at.source))});
  }
  text += table(places, "lll", indent);
  for (const std::string& line : finding.details) {
    text += is_laid_out(line) ? indented(line, indent) : wrapped(printable(line), indent);
  }
  text += std::string(more) + wrapped(printable(finding.advice), indent);
  if (!finding.command.empty()) text += indented("Run it alone: " + finding.command, indent);
  return text;
}

}  // namespace

std::string path_of(const result::TaskResult& task) {
  return task.path.empty() ? fmt::format("assignments/{}.cuh", task.id) : task.path;
}

std::string render_finding(std::string_view file, const Finding& finding, const Style& style) {
  const auto placed = std::ranges::find_if(finding.locations, [](const Location& at) { return at.line > 0; });
  return render_at(placed == finding.locations.end() ? Location{std::string(file), 1} : *placed, finding, "", style);
}

std::string render_finding(const result::TaskResult& task, const Finding& finding, const Style& style,
                           std::string_view more) {
  const std::string path = path_of(task);
  Finding shown = finding;
  for (Location& at : shown.locations) {
    if (at.file == file_of(task)) at.file = path;
  }
  const auto own =
      std::ranges::find_if(shown.locations, [&](const Location& at) { return at.file == path && at.line > 0; });
  const Location whole{path, result::line_of_function(task.source, task.id.substr(task.id.rfind('/') + 1))};
  return render_at(own == shown.locations.end() ? whole : *own, shown, more, style);
}

}  // namespace spanlab::report
