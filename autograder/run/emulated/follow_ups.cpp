#include "run/emulated/follow_ups.hpp"

#include <algorithm>
#include <map>

#include "run/emulated/cases.hpp"
#include "run/emulated/costly_lines.hpp"

namespace spanlab::emulated {

void add_costly_lines(result::TaskResult& task, const Submission& submission, CaseRunner& runner,
                      std::span<const grading::Case> cases) {
  std::map<std::string, std::optional<observers::Observation>> by_case;
  // Broken clauses and their findings come in the same order.
  auto promise = task.contract.begin();
  for (result::Finding& finding : task.findings) {
    promise = std::find_if_not(promise, task.contract.end(), [](const result::Promise& it) { return it.kept(); });
    if (finding.kind != result::Kind::contract || promise == task.contract.end()) continue;
    const course::Formula formula((promise++)->bound);
    const auto test = std::ranges::find(cases, finding.case_name, &grading::Case::name);
    if (formula.relation() == ">=" || test == cases.end()) continue;
    if (!by_case.contains(test->name)) by_case[test->name] = runner.count_by_line(*test);
    if (const std::optional<observers::Observation>& seen = by_case[test->name]) {
      finding.locations = placed({.locations = costly_lines(formula.counted(), *seen)}, submission, "").locations;
    }
  }
}

void add_guess_if_confirmed(result::TaskResult& task, const grading::Case& failed, const std::string& guess,
                            CaseRunner& runner, std::span<const grading::Case> cases) {
  constexpr std::uint64_t largest_quick = 20'000;
  int tries_left = 8;
  const auto wrong = std::ranges::find(task.findings, result::Kind::wrong_result, &result::Finding::kind);
  if (guess.empty() || wrong == task.findings.end() || can_confirm_a_guess(failed.spec)) return;
  for (const grading::Case& test : cases) {
    if (test.spec.op != failed.spec.op || !can_confirm_a_guess(test.spec)) continue;
    if (size_of(test.spec) > largest_quick || tries_left-- == 0) return;
    const CaseOutcome outcome = runner.count(test);
    if (outcome.guess == guess) wrong->advice = guess;
    if (outcome.stops()) return;
  }
}

}  // namespace spanlab::emulated
