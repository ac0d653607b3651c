#include "run/emulated/counted_sweep.hpp"

#include "run/emulated/bulk.hpp"
#include "run/emulated/case_runner.hpp"
#include "run/emulated/failure_history.hpp"
#include "run/emulated/line_costs.hpp"
#include "run/emulated/outcomes.hpp"

namespace spanlab::emulated {
namespace {

/// Adds the counts of each point to `task`. Returns false if the task is still the skeleton.
bool count_points(const Submission& submission, const build::EmulatedBuild& program, const grading::Grading& grading,
                  const std::vector<course::BenchPoint>& points, result::TaskResult& task) {
  CaseRunner runner(submission, program, grading);
  task.cases = points.size();
  std::vector<grading::Case> cases;
  cases.reserve(points.size());
  for (const course::BenchPoint& point : points) cases.push_back({point.name, point.spec});
  runner.count_lines_among(cases);
  for (const grading::Case& test : cases) {
    CaseOutcome outcome = runner.count(test);
    if (!outcome.attempted) return false;
    if (outcome.stops()) {
      task.findings = std::move(outcome.findings);
      task.output = std::move(outcome.output);
      add_failure_history(task, {submission, program, grading, cases, test.spec.seed, false});
      break;
    }
    ++task.cases_passed;
    task.costs.push_back(*std::move(outcome.cost));
    task.by_line.push_back(std::move(outcome.by_line));
  }
  keep_costliest_cases(task.by_line);
  return true;
}

}  // namespace

result::TaskResult count_sweep(const build::Builder& builder, const Submission& submission,
                               const course::Sweep& sweep) {
  result::TaskResult task = nothing_observed(submission);
  if (!submission.text) return task;

  const build::EmulatedBuild program =
      build_for_emulator(builder, submission, operators_with_benches(*submission.assignment, *submission.task),
                         build::DebugPtx::not_wanted);
  for (const observers::Finding& finding : program.findings) {
    task.findings.push_back(placed(finding, submission, ""));
  }
  if (!result::has_error(task.findings)) {
    const std::uint64_t largest = sweep.only_size ? largest_counted_alone : largest_counted_in_sweep;
    const grading::Grading& grading = load_grading(builder, *submission.assignment);
    const auto fits = [&](const grading::Spec& spec) { return weighs_at_most(largest, grading, spec); };
    std::vector<course::BenchPoint> points = plan_points(*submission.assignment, *submission.task, sweep);
    // A shape that is halved is another shape, which tells nothing that the squares do not.
    std::erase_if(points, [&](const course::BenchPoint& point) {
      const bool is_shape = point.spec.parameters != point.bench->parameters;
      return is_shape && !sweep.only_size && !point.bench->sizes.empty() && !fits(point.spec);
    });
    points = shrink_points(std::move(points), fits, "");
    if (!count_points(submission, program, grading, points, task)) return task;
  }
  task.attempted = true;
  return task;
}

}  // namespace spanlab::emulated
