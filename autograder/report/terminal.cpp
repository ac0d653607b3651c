#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/cases.hpp"
#include "report/columns.hpp"
#include "report/line_costs.hpp"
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

std::string render_promise(const result::Promise& promise, const Style& style) {
  Rows rows{{"case", "promised", "counted"}};
  for (const result::Promise::Row& row : promise.rows) {
    rows.push_back({row.case_name, readable(row.promised), readable(row.counted),
                    row.kept ? "" : style.paint(Tone::bad, "broken")});
  }
  return fmt::format("{:{}}{}{}\n{}", "", indent, style.paint(Tone::strong, promise.bound), points_of_clause(promise),
                     table(rows, "lrrl", 2 * indent));
}

std::string render_answer(const result::Answer& answer, const Style& style) {
  std::string text = fmt::format("{}: {}\n", style.paint(Tone::strong, answer.id),
                                 style.paint(tone_of(answer.status), answer_status(answer)));
  const std::string given = answer.given.empty() ? "" : "You answered: " + answer.given;
  for (const std::string& line : {answer.question, given, answer.message}) text += wrapped(printable(line), indent);
  return text + "\n";
}

/// Explains the answers, the wrong ones first. The evidence for a right one is shown only if the result has no tasks.
std::string render_answers(const result::Result& result, const Style& style) {
  std::string wrong;
  std::string right;
  for (const result::Answer& answer : result.answers) {
    if (!answer.message.empty()) (answer.status == Status::passed ? right : wrong) += render_answer(answer, style);
  }
  return result.tasks.empty() ? wrong + right : wrong;
}

std::string titled(const TaskResult& task, const std::string& heading, const std::string& body, const Style& style) {
  return body.empty() ? "" : fmt::format("{}: {}\n{}\n", style.paint(Tone::strong, task.id), heading, body);
}

std::string render_figures(const TaskResult& task, const Style& style) {
  std::string text;
  for (const result::Figure& figure : task.figures) {
    text +=
        titled(task, fmt::format("{} (case {})", figure.name, figure.case_name), indented(figure.text, indent), style);
  }
  return text;
}

/// Returns the findings and what the task printed, and after a failure its drawings too.
std::string render_faults(const TaskResult& task, const Style& style) {
  std::string text;
  // Broken clauses and their findings come in the same order.
  auto broken = task.contract.begin();
  for (const Finding& finding : task.findings) {
    broken = std::find_if_not(broken, task.contract.end(), [](const result::Promise& it) { return it.kept(); });
    const bool has_table = finding.kind == Kind::contract && broken != task.contract.end();
    text += render_finding(task, finding, style, has_table ? render_promise(*broken++, style) : "") + "\n";
  }
  text += titled(task, "it printed", indented(task.output, indent), style);
  return task.status == Status::passed ? text : text + render_figures(task, style);
}

/// `by_line` asks for the costs by line even if more than one case was run.
std::string render_tables(const TaskResult& task, bool by_line, const Style& style) {
  std::string text = task.status == Status::passed ? render_figures(task, style) : "";
  text += titled(task, "measured on the GPU", render_timings(task.timings, style), style);
  std::string kept;
  for (const result::Promise& promise : task.contract) {
    if (promise.kept()) kept += render_promise(promise, style);
  }
  text += titled(task, "promised and kept", kept, style);
  if (task.cases == 1 && !task.costs.empty()) {
    const result::Cost& cost = task.costs.front();
    text += titled(task, fmt::format("counted (case {})", cost.case_name),
                   render_counts(cost.counts, observers::plain_measures()), style);
    text +=
        titled(task, "what reached the outputs", render_named_counts({cost.useful.begin(), cost.useful.end()}), style);
  }
  if (!by_line && task.cases != 1) return text;
  for (const result::LineCosts& costs : task.by_line) {
    text += titled(task, fmt::format("costs by line (case {})", costs.case_name), render_line_costs(task, costs, style),
                   style);
  }
  return text;
}

std::string render_scores(const result::Result& result, const Style& style) {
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
    const bool is_unjudged = std::ranges::any_of(result.tasks, [](const TaskResult& it) {
      return it.status == Status::passed && !it.promised.empty() && it.contract.empty();
    });
    return table(rows, "ll", 0) + fmt::format("Only the case {} was run, so this is no grade.\n", *result.only_case) +
           (is_unjudged ? "The contract is judged on other cases, so only the answer and the rules were checked.\n"
                        : "");
  }
  rows.push_back({"total", "", "", "", "", style.paint(Tone::strong, share(result.score(), result.max_score()))});
  std::string text = table(rows, "llrrrrl", 0);
  if (std::ranges::any_of(result.tasks, [](const TaskResult& it) { return it.status == Status::needs_review; })) {
    text += "The kit could not decide a task that needs review. It has no score yet: show it to your instructor.\n";
  }
  return text;
}

/// Returns a line for each passed task that has a time.
std::string render_brief_times(const result::Result& result, const Style& style) {
  Rows rows;
  bool has_prediction = false;
  for (const TaskResult& task : result.tasks) {
    const result::Timing* row = task.status == Status::passed ? slowest_row(task) : nullptr;
    if (row == nullptr) continue;
    rows.push_back({style.paint(Tone::strong, task.id), printable(time_sentence(*row))});
    has_prediction |= row->predicted_us.has_value();
  }
  if (rows.empty()) return {};
  std::string notes = has_prediction ? fmt::format("Predicted for {}. ", predicted_gpu(result)) : "";
  if (result.gpu) notes += fmt::format("Measured on the {}. ", *result.gpu);
  return table(rows, "ll", 0) + style.paint(Tone::faint, wrapped(printable(notes + "--details shows the tables."), 0)) +
         "\n";
}

}  // namespace

std::string render_counts(const observers::Counts& counts, std::span<const observers::Measure> measures) {
  NamedCounts named;
  for (const observers::Measure& measure : measures) named.emplace_back(measure.name, counts.*measure.field);
  return render_named_counts(named);
}

std::string render_task(const TaskResult& task, bool in_full, const Style& style) {
  return render_faults(task, style) + (in_full ? render_tables(task, false, style) : "");
}

std::string render_summary(const result::Result& result, const Style& style) {
  return render_answers(result, style) + render_scores(result, style);
}

std::string render_check(const result::Result& result, bool details, const Style& style) {
  std::string failures;
  std::string remarks;
  std::string tables;
  const bool passed_alone = result.tasks.size() == 1 && result.tasks.front().status == Status::passed;
  const bool has_tables = details || passed_alone || result.only_case;
  for (const TaskResult& task : result.tasks) {
    (went_wrong(task) ? failures : remarks) += render_faults(task, style);
    if (!has_tables) continue;
    tables += render_tables(task, details, style) + render_columns(result, task, Detail::largest_size, style);
  }
  return failures + render_answers(result, style) + remarks +
         (has_tables ? tables : render_brief_times(result, style)) + render_scores(result, style);
}

}  // namespace spanlab::report
