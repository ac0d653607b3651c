#include "run/emulated/outcomes.hpp"

#include <algorithm>

#include "run/emulated/contract.hpp"
#include "run/emulated/line_costs.hpp"
#include "support/hash.hpp"

namespace spanlab::emulated {
namespace {

using result::Kind;
using result::Severity;

observers::Finding as_observed(const result::Finding& finding) {
  observers::Finding observed{finding.kind, finding.severity, finding.message};
  for (const result::Location& at : finding.locations) observed.locations.push_back({at.file, at.line});
  return observed;
}

void add_unless_repeat(std::vector<result::Finding>& findings, const result::Finding& finding) {
  const auto is_same = [&](const result::Finding& known) {
    return same_fault(as_observed(known), as_observed(finding));
  };
  if (std::ranges::none_of(findings, is_same)) findings.push_back(finding);
}

void add_contract(result::TaskResult& task, const Submission& submission, std::span<const BoundedCase> bounded,
                  std::span<const BoundedCase> bases) {
  ContractVerdict verdict = check_contract(*submission.task, bounded, bases);
  task.contract = std::move(verdict.promises);
  for (std::size_t i = 0; i < verdict.findings.size(); ++i) {
    task.findings.push_back(placed(verdict.findings[i], submission, verdict.case_names[i]));
  }
}

/// Turns a hang into a note if the code is only slow. Code far outside its contract, such as a quadratic scan, reaches
/// the step limit without being endless. It was right as far as it ran, so its real fault is the contract.
void downgrade_hang_if_only_slow(result::TaskResult& task, std::span<const CaseOutcome> outcomes) {
  if (std::ranges::all_of(task.contract, &result::Promise::kept)) return;
  if (!came_near_step_limit(outcomes.first(task.cases_passed))) return;
  for (result::Finding& finding : task.findings) {
    if (finding.kind != Kind::hang) continue;
    finding.severity = Severity::note;
    finding.message = "the task is too slow to be run at this size and above";
    finding.advice = "Its answers were right in all smaller cases. Meet the contract, and the rest will run.";
  }
}

}  // namespace

result::TaskResult nothing_observed(const Submission& submission) {
  return {.id = submission.task->id(),
          .source_hash = submission.text ? hash_of(*submission.text) : "",
          .source = submission.text.value_or("")};
}

std::string tail_of(const std::string& output) {
  constexpr std::size_t kept_bytes = 4096;
  if (output.size() <= kept_bytes) return output;
  const std::string tail = output.substr(output.size() - kept_bytes);
  return "...\n" + tail.substr(tail.find('\n') + 1);
}

void add_outcomes(result::TaskResult& task, const Submission& submission, std::span<const grading::Case> cases,
                  std::span<const CaseOutcome> outcomes, std::span<const BoundedCase> bases) {
  task.cases = cases.size();
  std::vector<BoundedCase> bounded;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const CaseOutcome& outcome = outcomes[i];
    for (const result::Finding& finding : outcome.findings) add_unless_repeat(task.findings, finding);
    if (outcome.stops() || cases.size() == 1) task.output = tail_of(outcome.output);
    if (!outcome.attempted && !result::has_error(task.findings)) return;
    if (!outcome.by_line.lines.empty()) task.by_line.push_back(outcome.by_line);
    if (outcome.stops()) break;
    ++task.cases_passed;
    if (cases[i].costs != grading::Costs::ignored || cases.size() == 1) task.costs.push_back(*outcome.cost);
    if (cases[i].costs == grading::Costs::bounded) bounded.push_back({&cases[i].spec, &*outcome.cost});
  }
  for (const CaseOutcome& outcome : outcomes) {
    task.figures.insert(task.figures.end(), outcome.figures.begin(), outcome.figures.end());
  }
  keep_costliest_cases(task.by_line);
  add_contract(task, submission, bounded, bases.empty() ? bounded : bases);
  downgrade_hang_if_only_slow(task, outcomes);
  task.attempted = true;
}

}  // namespace spanlab::emulated
