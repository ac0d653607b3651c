#include "run/emulated/recorded_task.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "run/emulated/case_runner.hpp"
#include "run/emulated/cases.hpp"
#include "run/emulated/check.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace spanlab::emulated {
namespace {

Submission with_text(Submission submission) {
  if (trimmed(submission.text.value_or("")).empty()) {
    throw InputError(fmt::format("{} is {}", submission.file.string(), submission.text ? "empty" : "not there"));
  }
  return submission;
}

/// Returns the largest case with the task's first operator that still fits on a screen, or else the smallest of all.
const grading::Case& small_case(std::span<const grading::Case> cases, const course::Task& task) {
  constexpr std::uint64_t most_elements = 300;
  const grading::Case* chosen = &cases.front();
  for (const grading::Case& test : cases) {
    const bool has_first_operator = task.operators.empty() || test.spec.op == task.operators.front();
    if (has_first_operator && size_of(test.spec) <= most_elements) chosen = &test;
  }
  return *chosen;
}

}  // namespace

RecordableTask::RecordableTask(const build::Builder& builder, Submission submission, std::uint64_t seed)
    : builder_(builder),
      submission_(with_text(std::move(submission))),
      seed_(seed),
      build_(build_for_emulator(builder, submission_, submission_.task->operators)),
      grading_(load_grading(builder, *submission_.assignment)) {}

grading::Case RecordableTask::choose_case(const std::string& name) const {
  const std::vector<grading::Case> cases = cases_of(grading_, *submission_.task, seed_);
  if (!name.empty()) return case_named(name, grading_, cases, seed_);
  std::counting_semaphore<> emulators(static_cast<std::ptrdiff_t>(processor_count()));
  const result::TaskResult task =
      check(builder_, submission_,
            {.seed = seed_, .jobs = processor_count(), .emulators = &emulators, .show_progress = [](const auto&) {}});
  const result::Finding* error = result::first_error(task.findings);
  const bool names_case = error != nullptr && error->kind != result::Kind::contract && !error->case_name.empty();
  return names_case ? case_named(error->case_name, grading_, cases, seed_) : small_case(cases, *submission_.task);
}

RecordedRun RecordableTask::record(const grading::Case& test, const replay::Selection& selection,
                                   bool debug_build) const {
  RecordedRun run;
  for (const observers::Finding& finding : build_.findings) run.findings.push_back(placed(finding, submission_, ""));
  if (result::has_error(run.findings)) return run;
  return CaseRunner(submission_, build_, grading_).recorded(test, selection, debug_build);
}

}  // namespace spanlab::emulated
