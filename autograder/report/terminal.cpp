#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/cases.hpp"
#include "report/timings.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

using result::Finding;
using result::Kind;
using result::Status;
using result::TaskResult;
using Rows = std::vector<std::vector<std::string>>;
using NamedCounts = std::vector<std::pair<std::string, std::uint64_t>>;

/// Leaves out the zeros.
std::string render_named_counts(const NamedCounts& counts) {
  constexpr std::size_t cells_a_row = 6;
  Rows rows;
  for (const auto& [name, count] : counts) {
    if (count == 0) continue;
    if (rows.empty() || rows.back().size() == cells_a_row) rows.emplace_back();
    rows.back().insert(rows.back().end(), {name, grouped(count) + "  "});
  }
  return table(rows, "lrlrlr", indent);
}

std::string indented(std::string_view text, std::size_t depth) {
  std::string lines;
  for (const std::string_view line : lines_of(text)) {
    lines += fmt::format("{:{}}{}\n", "", line.empty() ? 0 : depth, printable(line));
  }
  return lines;
}

std::string render_promise(const result::Promise& promise, const Style& style) {
  Rows rows{{"case", "promised", "counted"}};
  for (const result::Promise::Row& row : promise.rows) {
    rows.push_back({row.case_name, readable(row.promised), readable(row.counted),
                    row.kept ? "" : style.paint(Tone::bad, "broken")});
  }
  return fmt::format("{:{}}{}\n{}", "", indent, style.paint(Tone::strong, promise.bound),
                     table(rows, "lrrl", 2 * indent));
}

/// Renders a finding, with `more` between the source lines and the advice.
std::string render_with(std::string_view subject, const Finding& finding, const std::string& more, const Style& style) {
  const std::string label = fmt::format("{}[{}]", name_of(finding.severity), name_of(finding.kind));
  std::string text = fmt::format("{}: {}: {}", style.paint(Tone::strong, subject),
                                 style.paint(tone_of(finding.severity), label), printable(finding.message));
  if (!finding.case_name.empty()) text += style.paint(Tone::faint, fmt::format(" (case {})", finding.case_name));
  Rows places;
  for (const result::Location& at : finding.locations) {
    const std::string place = printable(at.line > 0 ? fmt::format("{}:{}", at.file, at.line) : at.file);
    places.push_back({place, printable(at.role), style.paint(Tone::strong, printable(at.source))});
  }
  text += "\n" + table(places, "lll", indent);
  for (const std::string& line : finding.details) text += indented(line, indent);
  text += more + wrapped(printable(finding.advice), indent);
  if (!finding.command.empty()) text += indented("Run it alone: " + finding.command, indent);
  return text;
}

/// Explains the answers. The evidence for a right answer is shown only if the result has no tasks.
std::string render_answers(const result::Result& result, const Style& style) {
  std::string text;
  for (const result::Answer& answer : result.answers) {
    if (answer.message.empty() || (answer.status == Status::passed && !result.tasks.empty())) continue;
    text += fmt::format("{}: {}\n", style.paint(Tone::strong, answer.id),
                        style.paint(tone_of(answer.status), answer_status(answer)));
    const std::string given = answer.given.empty() ? "" : "You answered: " + answer.given;
    for (const std::string& line : {answer.question, given, answer.message}) text += wrapped(printable(line), indent);
    text += "\n";
  }
  return text;
}

}  // namespace

std::string render_counts(const observers::Counts& counts, std::span<const observers::Measure> measures) {
  NamedCounts named;
  for (const observers::Measure& measure : measures) named.emplace_back(measure.name, counts.*measure.field);
  return render_named_counts(named);
}

std::string render_finding(std::string_view subject, const Finding& finding, const Style& style) {
  return render_with(subject, finding, "", style);
}

std::string render_task(const TaskResult& task, bool in_full, const Style& style) {
  std::string text;
  const auto add_section = [&](const std::string& heading, const std::string& body) {
    if (!body.empty()) text += fmt::format("{}: {}\n{}\n", style.paint(Tone::strong, task.id), heading, body);
  };
  // Broken clauses and their findings come in the same order.
  auto broken = task.contract.begin();
  for (const Finding& finding : task.findings) {
    broken = std::find_if_not(broken, task.contract.end(), [](const result::Promise& it) { return it.kept(); });
    const bool has_table = finding.kind == Kind::contract && broken != task.contract.end();
    text += render_with(task.id, finding, has_table ? render_promise(*broken++, style) : "", style) + "\n";
  }
  add_section("it printed", indented(task.output, indent));
  for (const result::Figure& figure : task.figures) {
    if (!in_full && task.status == Status::passed) break;
    add_section(fmt::format("{} (case {})", figure.name, figure.case_name), indented(figure.text, indent));
  }
  add_section("measured on the GPU", render_timings(task.timings, style));
  if (!in_full) return text;
  std::string kept;
  for (const result::Promise& promise : task.contract) {
    if (promise.kept()) kept += render_promise(promise, style);
  }
  add_section("promised and kept", kept);
  if (task.cases == 1 && !task.costs.empty()) {
    const result::Cost& cost = task.costs.front();
    add_section(fmt::format("counted (case {})", cost.case_name), render_counts(cost.counts, observers::measures()));
    add_section("what reached the outputs", render_named_counts({cost.useful.begin(), cost.useful.end()}));
  }
  return text;
}

std::string render_summary(const result::Result& result, const Style& style) {
  const bool has_speed =
      std::ranges::any_of(result.tasks, [](const TaskResult& it) { return it.max_points.speed > 0; });
  Rows rows{{"task", "status", "correct", "contract", has_speed ? "speed" : "", "score"}};
  for (std::string& heading : rows.front()) heading = style.paint(Tone::faint, heading);
  for (const TaskResult& task : result.tasks) {
    rows.push_back({task.id, style.paint(tone_of(task.status), spaced(name_of(task.status))),
                    share(task.points.correct, task.max_points.correct),
                    share(task.points.contract, task.max_points.contract), speed_of(task),
                    share(task.score(), task.max_score()), remark_on(task)});
  }
  for (const result::Answer& answer : result.answers) {
    rows.push_back({answer.id, style.paint(tone_of(answer.status), answer_status(answer)), "", "", "",
                    share(answer.score(), answer.points), answer.status == Status::passed ? "" : remark_on(answer)});
  }
  if (result.only_case) {
    for (std::vector<std::string>& row : rows) row.resize(2);
    return table(rows, "ll", 0) + fmt::format("Only the case {} was run, so this is no grade.\n", *result.only_case);
  }
  rows.push_back({"total", "", "", "", "", style.paint(Tone::strong, share(result.score(), result.max_score()))});
  std::string text = render_answers(result, style) + table(rows, "llrrrrl", 0);
  if (std::ranges::any_of(result.tasks, [](const TaskResult& it) { return it.status == Status::needs_review; })) {
    text += "The kit could not decide a task that needs review. It has no score yet: show it to your instructor.\n";
  }
  return text;
}

}  // namespace spanlab::report
