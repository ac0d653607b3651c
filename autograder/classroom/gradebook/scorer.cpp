#include "classroom/gradebook/scorer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace spanlab::gradebook {
namespace {

bool has_fault_of_the_machine(const result::Result& result) {
  const auto has_one = [](const result::TaskResult& task) {
    return std::ranges::count(task.findings, result::Cause::machine, &result::Finding::cause) > 0;
  };
  return std::ranges::any_of(result.tasks, has_one) ||
         std::ranges::count(result.answers, result::Cause::machine, &result::Answer::cause) > 0;
}

}  // namespace

Scored Scorer::score(const store::Attempt* attempt, std::span<const Person> people, bool is_latest) const {
  const std::uint64_t seed = attempt ? attempt->seed : outcome_->settings.seed;
  const pipeline::Planner& planner = outcome_->planners.at(seed);
  const scoring::SpeedSource speed{outcome_->timed, setup_->policy.speed_from_prediction};
  Scored scored{attempt, conclude(attempt ? store::work_of(planner, attempt->student) : planner.plan_nothing(),
                                  records_, pipeline::terms_for_students(seed, speed))};
  const result::Result& result = scored.conclusion.result;
  for (const Person& person : people) {
    policy::StudentInfo info = attempt ? info_for(*setup_, person, *attempt) : person.info;
    if (attempt && !is_latest) {
      const auto days = attempt->days_late.find(person.id);
      info.marks.days_late = days == attempt->days_late.end() ? std::nullopt : std::optional(days->second);
    }
    scored.grades.push_back(policy::apply(setup_->policy, info, result, speed.measured || speed.predicted));
    if (&person != &people.front()) continue;
    // One attempt counts for a whole group, so what the policy says of one member has no part in choosing it.
    if (people.size() > 1) {
      info.names.clear();
      info.marks.points.clear();
    }
    info.awaits_marks = false;
    scored.merit = policy::apply(setup_->policy, info, result).total;
  }
  return scored;
}

Scored Scorer::score(const store::Submission& submission, std::span<const Person> people) const {
  const std::vector<store::Attempt>& attempts = submission.attempts;
  Scored best = score(&attempts.back(), people, true);
  // While the latest attempt needs review, nobody can say which is the best.
  if (attempts.size() == 1 || !best.merit) return best;
  std::vector<std::string> undecided;
  for (std::size_t at = attempts.size() - 1; at-- > 0;) {
    Scored earlier = score(&attempts[at], people, false);
    const std::optional<double> merit = earlier.merit;
    if (!merit && has_fault_of_the_machine(earlier.conclusion.result)) return earlier;
    if (!merit) undecided.push_back(fmt::format("Attempt {} needs review, and was passed over.", at + 1));
    if (merit > best.merit) best = std::move(earlier);
  }
  std::ranges::copy(undecided, std::back_inserter(best.conclusion.notes));
  for (policy::Grade& grade : best.grades) {
    grade.notes.push_back(
        fmt::format("The best of {} attempts counts: number {}.", attempts.size(), best.attempt - attempts.data() + 1));
  }
  return best;
}

}  // namespace spanlab::gradebook
