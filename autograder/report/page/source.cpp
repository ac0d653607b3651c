/// @file
/// Renders the student's own work in the report: findings, drawings, and the source with its counts by line.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "report/cases.hpp"
#include "report/page/sections.hpp"
#include "report/trace/trace_page.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

using result::LineCost;

struct LineMeasure {
  std::string_view heading;
  std::uint64_t LineCost::* field;
};

constexpr std::array<LineMeasure, 4> line_measures{{{"warp instructions", &LineCost::warp_instructions},
                                                    {"traffic (sectors)", &LineCost::sectors},
                                                    {"bank conflicts", &LineCost::bank_conflicts},
                                                    {"contention", &LineCost::contention}}};

/// No real answer to a task is longer, and a browser is slow to show a larger table.
constexpr std::size_t most_lines = 5000;

std::string file_of(const result::TaskResult& task) { return task.id.substr(task.id.rfind('/') + 1) + ".cuh"; }
std::string line_id(const std::string& anchor, std::size_t line) { return fmt::format("{}-line-{}", anchor, line); }

Html locations_table(const result::TaskResult& task, const result::Finding& finding, const std::string& anchor) {
  Html rows;
  for (const result::Location& at : finding.locations) {
    Html place = at.line > 0 ? fmt::format("{}:{}", at.file, at.line) : at.file;
    if (at.file == file_of(task) && at.line > 0 && !task.source.empty()) {
      place = element("a", {{"href", "#" + line_id(anchor, at.line)}}, place);
    }
    rows += element("li", place + " " + element("span", {{"class", "faint"}}, at.role) +
                              (at.source.empty() ? Html() : element("pre", at.source)));
  }
  return rows.empty() ? Html() : element("ul", {{"class", "places"}}, rows);
}

Html finding_note(const result::TaskResult& task, const result::Finding& finding, const std::string& anchor) {
  const std::string label = fmt::format("{}: {}", name_of(finding.severity), spaced(name_of(finding.kind)));
  Html heading = badge(tone_of(finding.severity), label) + " " + element("b", finding.message);
  if (!finding.case_name.empty()) heading += element("span", {{"class", "faint"}}, " (case " + finding.case_name + ")");
  Html note = element("p", heading) + locations_table(task, finding, anchor);
  std::string details;
  for (const std::string& line : finding.details) details += line + "\n";
  if (!details.empty()) note += element("pre", details);
  if (!finding.advice.empty()) note += element("p", finding.advice);
  if (!finding.command.empty()) note += element("p", "Run it alone: " + element("code", finding.command));
  const bool is_note = finding.severity == result::Severity::note;
  return element("div", {{"class", fmt::format("note {}", is_note ? "" : name_of(finding.severity))}}, note);
}

std::vector<std::string_view> lines_to_show(std::string_view text) {
  std::vector<std::string_view> lines = lines_of(text);
  if (lines.size() <= most_lines) return lines;
  lines.resize(most_lines);
  lines.emplace_back("(the rest is left out)");
  return lines;
}

/// Renders one case's counts as the cells before each source line.
class Margin {
 public:
  explicit Margin(const result::LineCosts* costs) : has_counts_(costs != nullptr) {
    if (!costs) return;
    for (const LineCost& line : costs->lines) {
      lines_[line.line] = line;
      for (const LineMeasure& it : line_measures) most_.*it.field = std::max(most_.*it.field, line.*it.field);
    }
  }

  [[nodiscard]] bool has(std::uint32_t line) const { return lines_.contains(line); }

  [[nodiscard]] Html headings() const {
    Html cells;
    if (!has_counts_) return cells;
    for (const LineMeasure& it : line_measures) {
      cells += element("th", {{"class", "r"}}, element("span", {{"class", "narrow"}}, it.heading));
    }
    return element("thead", element("tr", cells + element("th", "") + element("th", "")));
  }

  [[nodiscard]] Html cells(std::uint32_t line) const {
    Html cells;
    if (!has_counts_) return cells;
    for (const LineMeasure& it : line_measures) {
      const std::uint64_t count = has(line) ? lines_.at(line).*it.field : 0;
      if (count == 0) {
        cells += element("td", "");
        continue;
      }
      const double percent = 100 * static_cast<double>(count) / static_cast<double>(most_.*it.field);
      cells += element("td", {{"class", "r"}, {"style", fmt::format("--share:{:.0f}%", percent)}}, grouped(count));
    }
    return cells;
  }

 private:
  bool has_counts_;
  std::map<std::uint32_t, LineCost> lines_;
  LineCost most_;
};

std::set<std::uint32_t> flagged_lines(const result::TaskResult& task) {
  std::set<std::uint32_t> lines;
  for (const result::Finding& finding : task.findings) {
    for (const result::Location& at : finding.locations) {
      if (at.file == file_of(task)) lines.insert(at.line);
    }
  }
  return lines;
}

/// Lists every source line if there is an anchor, and otherwise only the lines that have counts.
Html listing(const result::TaskResult& task, const Margin& margin, const std::string& anchor) {
  const std::set<std::uint32_t> flagged = flagged_lines(task);
  Html body;
  std::uint32_t number = 0;
  for (const std::string_view text : lines_to_show(task.source)) {
    if (!margin.has(++number) && anchor.empty()) continue;
    const Html cells = margin.cells(number) + element("td", {{"class", "number"}}, std::to_string(number)) +
                       element("td", {{"class", "text"}}, text);
    const std::string id = anchor.empty() ? "" : line_id(anchor, number);
    body += element("tr", {{"id", id}, {"class", flagged.contains(number) ? "flagged" : ""}}, cells) + "\n";
  }
  if (margin.has(0)) {
    body += element(
        "tr", margin.cells(0) + element("td", {{"class", "number"}}, "") +
                  element("td", {{"class", "w faint"}}, "elsewhere: the kit's driver, and libraries' own kernels"));
  }
  return element("div", {{"class", "scroll"}},
                 element("table", {{"class", "source"}}, margin.headings() + element("tbody", body)));
}

}  // namespace

Html findings_section(const result::TaskResult& task, const std::string& anchor) {
  Html section;
  for (const result::Finding& finding : task.findings) section += finding_note(task, finding, anchor);
  if (!task.output.empty()) section += element("h4", "It printed") + element("pre", task.output);
  if (!task.trace.empty()) {
    section += element("details", element("summary", "Step through its trace") + trace_viewer(task.trace));
  }
  return section.empty() ? section : element("h3", "Findings") + section;
}

Html figures_section(const result::TaskResult& task) {
  Html section;
  for (const result::Figure& figure : task.figures) {
    const std::string caption = fmt::format("{} (case {})", figure.name, figure.case_name);
    const Html text = figure.text.empty() ? Html() : element("pre", figure.text);
    section += element("figure",
                       (figure.svg.empty() ? text : svg_image(figure.svg, caption)) + element("figcaption", caption));
    if (!figure.svg.empty() && !text.empty())
      section += element("details", element("summary", "The same as text") + text);
  }
  return section.empty() ? section : element("h3", "The network that this code ran") + section;
}

Html source_section(const result::TaskResult& task, const std::string& anchor) {
  if (task.source.empty() || task.status == result::Status::not_attempted) return {};
  Html section = element("h3", "The source");
  if (task.by_line.empty()) return section + listing(task, Margin(nullptr), anchor);
  section += small_print(fmt::format(
      "Counted in the case {}. A sector is 32 bytes of global memory. Contention is the stores and atomics that queued "
      "behind another to the same address. Library code counts for the line that called it.",
      task.by_line.front().case_name));
  section += listing(task, Margin(task.by_line.data()), anchor);
  for (std::size_t i = 1; i < task.by_line.size(); ++i) {
    section += element("h4", "In the case " + task.by_line[i].case_name) + listing(task, Margin(&task.by_line[i]), "");
  }
  return section;
}

}  // namespace spanlab::report
