#include "report/program_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/line_costs.hpp"
#include "report/terminal.hpp"
#include "support/encoding.hpp"

namespace spanlab::report {
namespace {

using result::Severity;
using result::Status;

/// Cuts a long name, since a library kernel's template arguments can fill a screen.
std::string shortened(std::string_view name) {
  constexpr std::size_t longest = 100;
  return name.size() <= longest ? std::string(name) : fmt::format("{}...", name.substr(0, longest));
}

std::string render_kernel(const result::KernelCost& kernel, const Style& style) {
  const result::Location& at = kernel.location;
  const std::string place = at.line == 0 ? "" : fmt::format("  {}:{}", printable(at.file), at.line);
  constexpr std::size_t most_lines = 10;
  return fmt::format("kernel {}{}\n{}{}", style.paint(Tone::strong, printable(shortened(kernel.name))),
                     style.paint(Tone::faint, place), render_counts(kernel.counts, observers::plain_measures()),
                     render_line_costs(kernel.lines, most_lines, style));
}

std::string counted(const result::ProgramRun& run, Severity severity) {
  const auto count = std::ranges::count(run.findings, severity, &result::Finding::severity);
  return fmt::format("{} {}{}", count == 0 ? "no" : std::to_string(count), name_of(severity), count == 1 ? "" : "s");
}

std::string render_verdict(std::string_view subject, const result::ProgramRun& run, const Style& style) {
  std::string verdict = style.paint(Tone::good, "passed");
  if (run.status == Status::failed) verdict = style.paint(Tone::bad, "failed");
  if (run.status == Status::needs_review) verdict = style.paint(Tone::doubtful, "could not be run to its end");
  std::string text = fmt::format("{}: {}, with {} and {}.", style.paint(Tone::strong, subject), verdict,
                                 counted(run, Severity::error), counted(run, Severity::warning));
  if (run.exit_status.value_or(0) != 0) text += fmt::format(" It exited with status {}.", *run.exit_status);
  if (!run.checks && !run.kernels.empty()) text += " Races and uninitialised values were not looked for.";
  return text + "\n";
}

}  // namespace

std::string render_program_run(std::string_view file, const result::ProgramRun& run, const Style& style) {
  std::string text;
  for (const result::Finding& finding : run.findings) text += "\n" + render_finding(file, finding, style);
  for (const result::KernelCost& kernel : run.kernels) text += "\n" + render_kernel(kernel, style);
  return text + "\n" + render_verdict(file.substr(file.rfind('/') + 1), run, style);
}

}  // namespace spanlab::report
