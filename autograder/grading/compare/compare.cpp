#include "grading/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "grading/compare/ranking.hpp"
#include "result/recording.hpp"
#include "support/case_name.hpp"
#include "support/format.hpp"

namespace spanlab::compare {
namespace {

using result::Result;
using result::TaskResult;
using result::Timing;

std::optional<Result> recording_for(const course::Assignment& assignment, const Result& result) {
  return result::load_nearest_recording(assignment.folder, result.profile.value_or(""));
}

bool has_timings_of(const Result& result, const course::Assignment& assignment) {
  return std::ranges::any_of(result.tasks, [&](const TaskResult& task) {
    return task.id.starts_with(assignment.name + "/") && !task.timings.empty();
  });
}

/// Returns the case's own variables, such as m.
std::map<std::string, std::uint64_t> variables_of(const TaskResult& task, const Timing& row) {
  const auto cost = std::ranges::find(task.costs, row.case_name, &result::Cost::case_name);
  if (cost != task.costs.end()) return cost->variables;
  return row.prediction ? row.prediction->variables : std::map<std::string, std::uint64_t>{};
}

/// Returns the clauses that can be worked out for a row of a bench, each with its outcome.
std::vector<std::pair<const course::Bound*, course::Formula::Outcome>> outcomes_of(const course::Task& declared,
                                                                                   const TaskResult& task,
                                                                                   const Timing& row) {
  course::Variables values{{"n", static_cast<double>(row.n)}};
  for (const auto& [name, value] : variables_of(task, row)) values[name] = static_cast<double>(value);
  const result::CaseCounts counted = counts_of(task, row);
  for (const observers::Measure& measure : observers::measures()) {
    if (const auto count = counted.of(measure)) values[std::string(measure.name)] = static_cast<double>(*count);
  }
  std::vector<std::pair<const course::Bound*, course::Formula::Outcome>> outcomes;
  for (const course::Bound& bound : declared.contract) {
    const auto is_known = [&](const std::string& name) { return values.contains(name); };
    if (bound.applies_to(row.input, row.type, row.n) && std::ranges::all_of(bound.formula.variables(), is_known)) {
      outcomes.emplace_back(&bound, bound.formula.evaluate(values));
    }
  }
  return outcomes;
}

std::vector<result::Clause> clauses_of(const course::Task& declared, const TaskResult& task, const Timing& row) {
  std::vector<result::Clause> clauses;
  for (const auto& [bound, outcome] : outcomes_of(declared, task, row)) {
    clauses.push_back({bound->formula.text(), outcome.promised, outcome.counted});
  }
  return clauses;
}

/// Returns whether the code is another algorithm than its task's. `bench` grades no contract, so there a clause must be
/// broken in every row that has it, from a size at which no constant cost matters.
bool breaks_contract(const course::Task& declared, const TaskResult& task) {
  constexpr std::uint64_t least_size = 65'536;
  if (!task.contract.empty() || broke_contract(task)) return broke_contract(task);
  std::map<const course::Bound*, bool> ever_holds;
  for (const Timing& row : task.timings) {
    if ((declared.dimensions.empty() ? row.n : row.n * row.n) < least_size) continue;
    for (const auto& [bound, outcome] : outcomes_of(declared, task, row)) ever_holds[bound] |= outcome.holds;
  }
  return std::ranges::any_of(ever_holds, [](const auto& it) { return !it.second && it.first->items_per_thread == 0; });
}

/// Adds a note for each clause that held in the graded cases, and that the counts would break at a far larger size.
void remark_on_extrapolated_counts(const course::Task& declared, TaskResult& task) {
  // Extrapolated counts may be out by about this much.
  constexpr double margin = 1.25;
  if (task.status != result::Status::passed) return;
  std::set<const course::Bound*> remarked;
  for (const Timing& row : task.timings) {
    if (!row.prediction || !row.prediction->extrapolated) continue;
    for (const auto& [bound, outcome] : outcomes_of(declared, task, row)) {
      if (outcome.holds || outcome.counted < margin * outcome.promised || !remarked.insert(bound).second) continue;
      task.findings.push_back(
          {.kind = result::Kind::contract,
           .severity = result::Severity::note,
           .case_name = row.case_name,
           .message = fmt::format("at this size, which is too large to run, `{}` would not hold: the counts "
                                  "extrapolate to about {:.0f}, and the promise is {:.0f}",
                                  bound->formula.text(), outcome.counted, outcome.promised),
           .advice = "This costs no points, since only the cases that run are graded. Look for a part of the work that "
                     "grows with n, such as the share of each thread in a grid of fixed size. If your code stops "
                     "early on this input, the extrapolation may be what is wrong."});
    }
  }
}

/// Gathers the times of one declared comparison.
class ComparisonBuilder {
 public:
  ComparisonBuilder(const course::Assignment& assignment, const course::Comparison& declared, const Result& result,
                    const std::optional<Result>& recording)
      : assignment_(assignment), declared_(declared), result_(result), recording_(recording) {
    for (const course::Task& task : assignment.tasks) {
      const auto graded = std::ranges::find(result.tasks, task.id(), &TaskResult::id);
      if (graded == result.tasks.end() || std::ranges::count(declared.tasks, task.name) == 0) continue;
      if (breaks_contract(task, *graded)) left_out_.push_back(task.name);
    }
  }

  [[nodiscard]] result::Comparison gather() const {
    result::Comparison comparison{assignment_.name + "/" + declared_.name, declared_.title,
                                  is_of_inputs() ? declared_.inputs : declared_.tasks};
    if (is_of_inputs()) comparison.title += fmt::format(" ({})", declared_.tasks.front());
    // Times from two machines cannot be compared, so the clock is all measured or all recorded.
    comparison.contests = contests(&result_);
    const Result* clock = &result_;
    if (!has_two_clock_times(comparison.contests)) {
      clock = recording_ ? &*recording_ : nullptr;
      comparison.contests = contests(clock);
    }
    if (has_two_clock_times(comparison.contests)) {
      comparison.clock = clock == &result_ ? "measured" : "recorded";
      comparison.clock_gpu = clock->gpu.value_or("GPU");
    }
    rank(comparison);
    if (comparison.verdict.empty()) comparison.verdict = why_no_verdict(comparison);
    comparison.note = note();
    if (!comparison.clock.empty() && result_.profile_gpu && *result_.profile_gpu != comparison.clock_gpu) {
      comparison.note += fmt::format("{}The models predict for the {}, and the clock is another GPU's.",
                                     comparison.note.empty() ? "" : " ", *result_.profile_gpu);
    }
    return comparison;
  }

 private:
  [[nodiscard]] bool is_of_inputs() const { return declared_.tasks.size() == 1; }
  [[nodiscard]] std::string id_of(const std::string& task) const { return assignment_.name + "/" + task; }

  [[nodiscard]] std::span<const Timing> rows_of(const Result* source, const std::string& task) const {
    if (!source || (source == &result_ && std::ranges::count(left_out_, task) > 0)) return {};
    const auto found = std::ranges::find(source->tasks, id_of(task), &TaskResult::id);
    return found == source->tasks.end() ? std::span<const Timing>{} : found->timings;
  }

  static bool has_two_clock_times(const std::vector<result::Contest>& contests) {
    return std::ranges::any_of(contests, [](const result::Contest& contest) {
      return std::ranges::count_if(contest.standings, [](const auto& it) { return it.clock_us.has_value(); }) > 1;
    });
  }

  [[nodiscard]] std::set<std::uint64_t> sizes() const {
    std::set<std::uint64_t> sizes;
    for (const TaskResult& task : result_.tasks) {
      if (std::ranges::none_of(declared_.tasks, [&](const std::string& name) { return id_of(name) == task.id; }))
        continue;
      for (const Timing& row : task.timings) sizes.insert(row.n);
    }
    return sizes;
  }

  void add_standing(result::Contest& contest, const std::string& task, const std::string& input,
                    const Result* clock) const {
    const std::string case_name = CaseName{input, contest.n}.text();
    result::Standing standing{is_of_inputs() ? input : task};
    for (const Timing& row : rows_of(clock, task)) {
      if (row.case_name == case_name) standing.clock_us = row.measured_us;
    }
    for (const Timing& row : rows_of(&result_, task)) {
      if (row.case_name != case_name || !row.prediction) continue;
      standing.brent_us = row.prediction->brent_us;
      standing.queued_us = row.prediction->queued_us;
      standing.machine_us = row.prediction->machine_us;
    }
    if (standing.clock_us || standing.machine_us) contest.standings.push_back(std::move(standing));
  }

  /// Builds the contest for one case. `input` is empty if the inputs are the variants.
  [[nodiscard]] result::Contest contest_on(const std::string& input, std::uint64_t n, const Result* clock) const {
    result::Contest contest{CaseName{input, n}.text(), input, n};
    for (const std::string& task : declared_.tasks) {
      for (const std::string& each : is_of_inputs() ? declared_.inputs : std::vector{input})
        add_standing(contest, task, each, clock);
    }
    return contest;
  }

  [[nodiscard]] std::vector<result::Contest> contests(const Result* clock) const {
    std::vector<result::Contest> all;
    for (const std::string& input : is_of_inputs() ? std::vector<std::string>{""} : declared_.inputs) {
      for (const std::uint64_t n : sizes()) all.push_back(contest_on(input, n, clock));
    }
    std::erase_if(all, [](const result::Contest& contest) { return contest.standings.size() < 2; });
    return all;
  }

  static std::string why_no_verdict(const result::Comparison& comparison) {
    if (!comparison.clock.empty()) return "No two of them have predictions, so the models cannot be judged yet.";
    return "The clock has no times for these cases, measured or recorded, so the models cannot be judged.";
  }

  [[nodiscard]] std::string note() const {
    std::vector<std::string> unasked;
    std::vector<std::string> unfinished;
    std::string ids;
    for (const std::string& task : declared_.tasks) {
      ids += " " + id_of(task);
      if (!rows_of(&result_, task).empty() || std::ranges::count(left_out_, task) > 0) continue;
      const bool was_asked = std::ranges::count(result_.tasks, id_of(task), &TaskResult::id) > 0;
      (was_asked ? unfinished : unasked).push_back(task);
    }
    std::string text;
    if (!left_out_.empty()) text = fmt::format("Left out, since the code breaks its contract: {}.", listed(left_out_));
    if (!unfinished.empty()) {
      text += fmt::format("{}Not predicted, since not attempted or not yet right: {}.", text.empty() ? "" : " ",
                          listed(unfinished));
    }
    if (unasked.empty()) return text;
    return fmt::format("{}{}To predict {} too: spanlab bench{}", text, text.empty() ? "" : " ", listed(unasked),
                       declared_.tasks.size() > 2 ? " " + assignment_.name : ids);
  }

  const course::Assignment& assignment_;
  const course::Comparison& declared_;
  const Result& result_;
  const std::optional<Result>& recording_;
  std::vector<std::string> left_out_;  ///< their times would be those of another algorithm
};

}  // namespace

void add_context(const course::Course& course, Result& result) {
  for (const course::Assignment& assignment : course.assignments) {
    const auto recording = has_timings_of(result, assignment) ? recording_for(assignment, result) : std::nullopt;
    for (const course::Task& declared : assignment.tasks) {
      const auto task = std::ranges::find(result.tasks, declared.id(), &TaskResult::id);
      if (task == result.tasks.end()) continue;
      task->dimensions = declared.dimensions;
      task->promised.clear();
      for (const course::Bound& bound : declared.contract) task->promised.push_back(bound.text());
      for (Timing& row : task->timings) row.clauses = clauses_of(declared, *task, row);
      remark_on_extrapolated_counts(declared, *task);
      const bool is_measured = std::ranges::any_of(task->timings, [](const Timing& row) { return !!row.measured_us; });
      if (recording && !is_measured) result::add_reference_times(*task, *recording);
    }
  }
}

void add_comparisons(const course::Course& course, Result& result) {
  result.comparisons.clear();
  for (const course::Assignment& assignment : course.assignments) {
    if (!has_timings_of(result, assignment)) continue;
    const std::optional<Result> recording = recording_for(assignment, result);
    for (const course::Comparison& declared : assignment.comparisons) {
      const bool takes_part = std::ranges::any_of(result.tasks, [&](const TaskResult& task) {
        const auto is_it = [&](const std::string& name) { return task.id == assignment.name + "/" + name; };
        return !task.timings.empty() && std::ranges::any_of(declared.tasks, is_it);
      });
      if (takes_part) result.comparisons.push_back(ComparisonBuilder(assignment, declared, result, recording).gather());
    }
  }
}

}  // namespace spanlab::compare
