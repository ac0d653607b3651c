#include "run/emulated/failure_history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "run/emulated/bulk.hpp"
#include "run/emulated/case_runner.hpp"
#include "run/emulated/cases.hpp"
#include "run/emulated/examination.hpp"
#include "run/emulated/outcomes.hpp"
#include "support/errors.hpp"

namespace spanlab::emulated {
namespace {

using result::Kind;

/// Keeps the trace in a result to a few hundred kilobytes.
constexpr std::size_t most_values_in_a_report = 24'000;
/// An endless loop shows what it does long before the step limit.
constexpr std::uint64_t traced_steps_of_a_hang = 400'000;
/// The search for a smaller case ends when the weights of those that it tried add up to this.
constexpr std::uint64_t most_elements_tried = 4'000'000;

result::Finding* wrong_result_in(std::vector<result::Finding>& findings) {
  const auto found = std::ranges::find(findings, Kind::wrong_result, &result::Finding::kind);
  return found == findings.end() ? nullptr : &*found;
}

/// Host code that hangs or crashes would take as long again, and leaves nothing to see. Its lines name no thread.
bool shows_on_device(const result::Finding& error) {
  if (error.kind != Kind::hang && error.kind != Kind::crash) return error.kind != Kind::rule;
  return std::ranges::any_of(error.locations, [](const result::Location& at) { return !at.role.empty(); });
}

/// Looks for a smaller case that gives a wrong result too, under a name by which `--case` finds it.
class Shrinker {
 public:
  Shrinker(const result::Finding& first, const FailedRun& run)
      : first_(first), run_(run), listed_(cases_of(run.grading, *run.submission.task, run.seed)) {}

  /// Shrinks n, and then each of the other dimensions.
  grading::Case shrunk(grading::Case failed) && {
    failed = shrunk_along("n", std::move(failed));
    for (const std::string& dimension : run_.submission.task->dimensions) failed = shrunk_along(dimension, failed);
    return failed;
  }

 private:
  /// Doubles the size until the result is wrong, and then bisects. Each is one above a power of two, where tiles end.
  grading::Case shrunk_along(const std::string& key, grading::Case failed) {
    std::uint64_t right = 0;
    std::uint64_t wrong = number_in_name(failed.name, key).value_or(0);
    while (right + 1 < wrong && tried_ < most_elements_tried) {
      const std::uint64_t doubled = std::max(right + 1, std::max<std::uint64_t>(2 * right, 1) - 1);
      const std::uint64_t size = doubled < wrong ? doubled : right + ((wrong - right) / 2);
      const std::optional<grading::Case> smaller = if_wrong(with_number(failed.name, key, size));
      (smaller ? wrong : right) = size;
      failed = smaller.value_or(failed);
    }
    return failed;
  }

  /// Other advice would mean another fault, or a case too small to tell what the fault is.
  std::optional<grading::Case> if_wrong(const std::string& name) {
    try {
      grading::Case test = case_named(name, run_.grading, listed_, run_.seed);
      tried_ += bulk_of(run_.grading, test.spec).weight;
      const CaseOutcome outcome = CaseRunner(run_.submission, run_.build, run_.grading).count(test);
      const result::Finding* error = result::first_error(outcome.findings);
      if (error != nullptr && error->kind == Kind::wrong_result && error->advice == first_.advice) return test;
    } catch (const InputError&) {             // NOLINT(bugprone-empty-catch): no listed case has this input
    } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): the input cannot be made at this size
    }
    return std::nullopt;
  }

  const result::Finding& first_;
  const FailedRun& run_;
  std::vector<grading::Case> listed_;
  std::uint64_t tried_ = 0;
};

Examination examine_case(const grading::Case& test, const FailedRun& run, const result::TaskResult& task, Kind error,
                         bool is_wrong) {
  // Above this size, the debug build would take many seconds for each recording.
  constexpr std::uint64_t largest_debugged_size = 100'000;
  const grading::Instance instance = run.grading.make(test.spec);
  const bool has_debug_build =
      std::ranges::none_of(run.build.modules, [](const auto& it) { return it.debug_ptx.empty(); });
  const bool needs_checks = error == Kind::race || error == Kind::uninitialized;
  const auto record = [&](const replay::Selection& selection, bool debug_build) {
    return CaseRunner(run.submission, run.build, run.grading)
        .recorded(test, selection, debug_build, error == Kind::hang ? traced_steps_of_a_hang : UINT64_MAX);
  };
  Examined examined{
      .record = record,
      .title = fmt::format("{}, case {}", task.id, test.name),
      .starts_optimised = !has_debug_build || (effort_of(test.spec, instance) > largest_debugged_size && !needs_checks),
      .is_known_wrong = is_wrong && !needs_checks,
      .most_values = most_values_in_a_report,
      .submission = &run.submission,
      .spec = &test.spec,
      .instance = &instance};
  // The recorded run does not check a contract or a rule, and is stopped early if it hangs.
  if (!is_wrong && !needs_checks) examined.findings = {*result::first_error(task.findings)};
  return examine(examined);
}

void examine_failure(result::TaskResult& task, const FailedRun& run, grading::Case test, Kind error) {
  result::Finding* const wrong = wrong_result_in(task.findings);
  // The students' copy does not have this input, so they could not run a smaller one, and a trace would show all of it.
  const bool is_instructors = mentions(test.name, instructors_case_mark);
  if (wrong != nullptr && error == Kind::wrong_result && run.may_shrink && !is_instructors)
    test = Shrinker(*wrong, run).shrunk(test);
  Examination examination = examine_case(test, run, task, error, wrong != nullptr);
  if (!is_instructors) task.trace = std::move(examination.trace);
  const result::Finding* const again = wrong_result_in(examination.findings);
  if (wrong == nullptr || again == nullptr) return;
  if (test.name != wrong->case_name) {
    const std::string larger = wrong->case_name;
    *wrong = *again;
    wrong->details.push_back(fmt::format("The case {} failed first. This smaller one fails too.", larger));
    task.output = tail_of(examination.output);
  } else if (again->message == wrong->message) {
    wrong->locations = again->locations;
  } else {
    // The two runs went wrong in different ways, as they may after a race.
    wrong->locations = again->locations;
    wrong->details.push_back(fmt::format("The lines are from a second run, in which {}.", again->message));
  }
}

}  // namespace

void add_failure_history(result::TaskResult& task, const FailedRun& run) {
  const result::Finding* error = result::first_error(task.findings);
  if (error == nullptr || error->cause != result::Cause::code) return;
  // A contract breaks at a large size, but the smallest case that is counted shows the same accesses.
  const auto test = std::ranges::find_if(run.cases, [&](const grading::Case& it) {
    return error->kind == Kind::contract ? it.costs == grading::Costs::bounded : it.name == error->case_name;
  });
  const char* excuse = "the wrong result did not come again when this case ran alone";
  // The verdict is in, and no failure to explain it may take it away.
  try {
    if (test != run.cases.end() && shows_on_device(*error)) examine_failure(task, run, *test, error->kind);
  } catch (const EmulatorFailure&) {
    excuse = "the emulator could not record this case";
  } catch (const std::out_of_range&) {
    excuse = "the kit could not read its recording of this case";
  }
  result::Finding* const wrong = wrong_result_in(task.findings);
  if (wrong != nullptr && wrong->locations.empty()) wrong->locations = {task_function(run.submission, excuse)};
}

}  // namespace spanlab::emulated
