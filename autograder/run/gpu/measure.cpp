#include "run/gpu/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <vector>

#include "course/libraries.hpp"
#include "run/emulated/cases.hpp"
#include "run/gpu/gpu_lock.hpp"
#include "run/gpu/harness_process.hpp"
#include "run/gpu/programs.hpp"
#include "run/gpu/session.hpp"
#include "support/encoding.hpp"

namespace spanlab::gpu {
namespace {

struct TaskBuild {
  const emulated::Submission* submission;
  result::TaskResult* result;
  std::shared_future<build::Build> build;
};

struct AssignmentBatch {
  const course::Assignment* assignment;
  std::vector<TaskBuild> tasks;
  std::shared_future<std::filesystem::path> baseline;
};

std::vector<AssignmentBatch> batches_of(std::span<const emulated::Submission> submissions,
                                        std::vector<result::TaskResult>& results) {
  std::vector<AssignmentBatch> batches;
  for (std::size_t i = 0; i < submissions.size(); ++i) {
    const emulated::Submission& submission = submissions[i];
    if (batches.empty() || batches.back().assignment != submission.assignment)
      batches.push_back({submission.assignment});
    batches.back().tasks.push_back({&submission, &results[i]});
  }
  return batches;
}

/// Waits until all programs are built, so that no compiler competes with a process that is being timed.
void build_all(const Programs& programs, std::vector<AssignmentBatch>& batches) {
  for (AssignmentBatch& batch : batches) {
    batch.baseline = std::async(std::launch::async, [&] { return programs.baseline(*batch.assignment); });
    for (TaskBuild& each : batch.tasks) {
      each.build = std::async(std::launch::async, [&] { return programs.task(*each.submission); });
    }
  }
  for (const AssignmentBatch& batch : batches) {
    batch.baseline.wait();
    for (const TaskBuild& each : batch.tasks) each.build.wait();
  }
}

std::vector<course::BenchPoint> points_of(const emulated::Submission& submission, const grading::Grading& grading,
                                          const MeasureOptions& options) {
  std::vector<course::BenchPoint> points;
  if (options.own_cases) {
    const std::vector<grading::Case> cases = emulated::cases_of(grading, *submission.task, options.sweep.seed);
    if (!options.only_case.empty()) {
      const grading::Case test = emulated::case_named(options.only_case, grading, cases, options.sweep.seed);
      return {{test.name, test.spec}};
    }
    for (const grading::Case& test : cases) points.push_back({test.name, test.spec});
  }
  std::ranges::move(plan_points(*submission.assignment, *submission.task, options.sweep), std::back_inserter(points));
  return points;
}

/// Reports a failed build. The task did build for the emulator, so a compile error here is only a warning.
result::Finding failed_build_finding(const build::Build& build, const emulated::Submission& submission,
                                     const timing::Gpu& gpu) {
  result::Finding finding = emulated::placed(build.findings.front(), submission, "");
  if (finding.kind == result::Kind::compile) finding.severity = result::Severity::warning;
  finding.message = fmt::format("not timed, since it does not build for sm_{}: {}", gpu.architecture, finding.message);
  return finding;
}

void run_batch(const build::Builder& builder, const AssignmentBatch& batch, const timing::Gpu& gpu,
               const MeasureOptions& options) {
  const grading::Grading& grading = emulated::load_grading(builder, *batch.assignment);
  std::vector<Entry> entries;
  std::vector<result::TaskResult*> results;
  for (const auto& [submission, result, build] : batch.tasks) {
    if (!build.get().succeeded()) {
      result->findings = {failed_build_finding(build.get(), *submission, gpu)};
      continue;
    }
    if (const auto hidden = hidden_library(build.get(), *submission->task)) {
      result->findings = {*hidden};
      continue;
    }
    entries.push_back({submission->task->id(), build.get().output, points_of(*submission, grading, options)});
    results.push_back(result);
  }
  const auto progress = [&](const std::string& point) { options.progress(batch.assignment->name + ", " + point); };
  std::vector<TaskTimings> all_timings =
      run_session(grading, std::move(entries), {batch.baseline.get(), options.patience, progress, builder.sandbox()});
  for (std::size_t i = 0; i < all_timings.size(); ++i) {
    results[i]->findings = std::move(all_timings[i].findings);
    for (Row& row : all_timings[i].rows) results[i]->timings.push_back(std::move(row.timing));
  }
}

}  // namespace

std::optional<result::Finding> hidden_library(const build::Build& for_gpu, const course::Task& task) {
  if (task.points.speed == 0) return std::nullopt;
  for (const std::string& file : for_gpu.device_sources) {
    if (file.ends_with("/cub/util_device.cuh")) continue;  // an empty kernel, which comes with any of CUB's headers
    if (const auto library = course::forbidden_library(file, task.libraries)) {
      return result::undecided(
          result::Cause::kit,
          fmt::format("not timed: it holds device code from {}, which this task does not allow, though "
                      "none of it ran on the emulator",
                      file.substr(file.rfind("/" + *library + "/") + 1)),
          "It could run at the sizes that earn speed points. If it is left over, remove it.");
    }
  }
  return std::nullopt;
}

std::vector<result::TaskResult> measure(const build::Builder& builder, const timing::Gpu& gpu,
                                        std::span<const emulated::Submission> submissions,
                                        const MeasureOptions& options) {
  std::vector<result::TaskResult> results;
  for (const emulated::Submission& it : submissions)
    results.push_back({.id = it.task->id(), .attempted = true, .timed = true});
  std::vector<AssignmentBatch> batches = batches_of(submissions, results);
  options.progress(fmt::format("building for the {}", gpu.name));
  const Programs programs(builder, gpu.architecture);
  build_all(programs, batches);
  const process::Descriptor lock =
      lock_gpu(gpu.uuid, [] { warn("waiting for another spanlab to finish with the GPU"); });
  try {
    for (const AssignmentBatch& batch : batches) run_batch(builder, batch, gpu, options);
  } catch (const HarnessEnded& ended) {
    throw MachineFault(fmt::format("the kit's own timer {}", ended.what()), "Check the GPU, or give --gpu off",
                       ended.exit.output);
  }
  return results;
}

}  // namespace spanlab::gpu
