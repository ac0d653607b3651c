#include "grading/own_files.hpp"

#include <fmt/format.h>

#include "grading/conclusion.hpp"
#include "grading/dispatch.hpp"
#include "run/gpu/choice.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace spanlab::pipeline {
namespace {

namespace fs = std::filesystem;

/// Reads `--size`. Each dimension that it names must belong to one of the tasks at least.
course::Size size_asked_for(const std::string& text, const std::vector<course::Selected>& tasks) {
  course::Size size = course::parse_size(text);
  for (const auto& dimension : size.dimensions) {
    const auto has_it = [&](const course::Selected& it) {
      return std::ranges::count(it.task->dimensions, dimension.first) > 0;
    };
    if (std::ranges::none_of(tasks, has_it)) {
      throw InputError(fmt::format("--size: these tasks have no dimension `{}`", printable(dimension.first)));
    }
  }
  return size;
}

/// A folder of task files alone is a whole submission too, so a missing answers.toml fails nothing here.
course::Scope scope_of(const OwnRequest& request, const course::Course& course, const fs::path& from) {
  course::Scope scope = course.scope(request.selection.ids);
  if (request.purpose == Purpose::bench || !request.only_case.empty()) scope.questions.clear();
  std::erase_if(scope.questions, [&](const course::Assignment* assignment) {
    const fs::path file = from / assignment->name / course::answers_file_name;
    const bool is_left_out = !scope.tasks.empty() && !read_text(file);
    if (is_left_out) fmt::print(stderr, "{} is not there, so its questions are left out.\n", printable(file.string()));
    return is_left_out;
  });
  return scope;
}

std::optional<model::Profile> profile_for(const OwnRequest& request, const std::optional<std::string>& gpu) {
  std::optional<model::Profile> profile = profile_named(request.profile, gpu);
  if (gpu && request.profile.empty() && profile->gpu != *gpu) {
    warn(fmt::format("the predictions are for the {}, not for your {}. `spanlab calibrate` measures yours.",
                     profile->gpu, *gpu));
  }
  return request.only_case.empty() ? profile : std::nullopt;
}

/// Returns nothing if no GPU is wanted, or if none was insisted on and the cluster has none to give.
std::optional<slurm::Resources> timing_resources(const OwnRequest& request) {
  if (request.gpu == "off") return std::nullopt;
  try {
    slurm::validate(request.slurm.with_gpu());
  } catch (const slurm::Refused& refusal) {
    if (request.gpu == "on" || request.slurm.names_gpu()) throw;
    warn(fmt::format("nothing is timed, because a GPU job is refused: try --gpu-partition or --gres. {}",
                     refusal.what()));
    return std::nullopt;
  }
  return request.slurm.with_gpu();
}

/// Returns the name of the GPU that the jobs used, if any. Throws if one of them failed.
std::optional<std::string> copy_records(const Work& work, const Records& shared, Records& records) {
  std::optional<std::string> gpu;
  for (const TaskWork& task : work.tasks) {
    for (const auto& [stage, key] : task.keys) {
      const std::optional<JobFailure> failure = shared.failure(key);
      if (failure && failure->reason != JobFailure::Reason::no_gpu) throw std::runtime_error(failure->text());
      if (failure) warn("nothing is timed, because the GPU job found no GPU that it can use");
      const std::optional<result::Result> record = shared.find(key);
      if (record) records.save(key, *record);
      if (record && record->gpu) gpu = record->gpu;
    }
  }
  return gpu;
}

/// Counts and times on the cluster, and adds what its jobs observed to `records`. Returns the GPU's name if one was
/// used. A run that is killed and started again finds its jobs and their results.
std::optional<std::string> observe_on_slurm(const OwnRequest& request, const Work& work, const build::Cache& cache,
                                            Records& records) {
  slurm::validate(request.slurm.without_gpu());
  const std::optional<slurm::Resources> for_timing = timing_resources(request);
  std::vector<Job> counting;
  std::string all_keys = request.gpu;
  for (const TaskWork& task : work.tasks) {
    counting.push_back({Stage::emulate, {task.submission.task->id()}, "sources", task.keys.at(Stage::emulate)});
    all_keys += counting.back().key;
  }
  // The cache is in the home folder, which a cluster shares with its nodes.
  const fs::path folder = cache.scratch() / ("slurm-" + hash_of(all_keys));
  Records shared(folder);
  for (const TaskWork& task : work.tasks) {
    // The jobs work from copies, since a file may be saved again while they wait.
    const fs::path copy = folder / "sources" / task.submission.assignment->name / task.submission.task->file_name();
    if (task.submission.text) replace_file(copy, *task.submission.text, folder);
    for (const auto& [stage, key] : task.keys) {
      if (!shared.find(key)) shared.forget(key);
    }
  }
  const WorkerSetup setup{work.settings,
                          work.course->folder,
                          folder,
                          folder,
                          cache.folder(),
                          {fs::absolute(request.selection.source_folder(*work.course))},
                          work.settings.confined ? "auto" : "none",
                          request.gpu,
                          "none"};
  Log log;
  run_on_slurm(setup, counting, counting.size(), request.slurm.without_gpu(), log);
  Job timing{Stage::time, {}, "sources"};
  for (const TaskWork* task : worth_timing(work, shared)) {
    timing.ids.push_back(task->submission.task->id());
    timing.key = task->keys.at(Stage::time);
  }
  if (for_timing && !timing.ids.empty()) run_on_slurm(setup, {timing}, 1, *for_timing, log);

  std::optional<std::string> gpu = copy_records(work, shared, records);
  std::error_code still_open;  // a job may be closing its log
  fs::remove_all(folder, still_open);
  return gpu;
}

}  // namespace

result::Result grade_own_files(const OwnRequest& request) {
  Records records;
  return grade_own_files(request, records);
}

result::Result grade_own_files(const OwnRequest& request, Records& records) {
  request.slurm.require_consistent();
  const Selection& selection = request.selection;
  const course::Course course = selection.load_course();
  const std::vector<course::Selected> tasks = course.select(selection.ids);  // a mistyped ID is reported first
  const course::Size only_size = request.only_size.empty() ? course::Size{} : size_asked_for(request.only_size, tasks);
  const fs::path from = selection.source_folder(course);

  Machine machine{retried([] { return build::Builder(); }), {}, request.jobs};
  retried([&] {
    machine.builder.confine(request.sandbox, {course.folder / "assignments", course.folder / "solutions", from});
  });
  machine.card = gpu::choose_gpu(request.slurm.wanted ? "off" : request.gpu, machine.builder.toolchain());
  std::optional<std::string> gpu = machine.card ? std::optional(machine.card->name) : std::nullopt;

  Settings settings{request.purpose, selection.seed, request.only_case, only_size};
  settings.confined = machine.builder.sandbox().confines();
  settings.describe_tools(&machine.builder.toolchain());
  Work work = Planner(course, scope_of(request, course, from), settings, profile_for(request, gpu)).plan(from);
  if (request.slurm.wanted && !work.tasks.empty()) {
    gpu = observe_on_slurm(request, work, machine.builder.cache(), records);
    if (gpu) work.profile = profile_for(request, gpu);
  }
  observe(machine, work, all_stages, records);

  Terms terms{.speed = {.measured = gpu.has_value()}, .arguments = selection.as_options()};
  if (request.purpose == Purpose::check && request.only_case.empty())
    terms.program = fs::is_regular_file("spanlab") ? "./spanlab" : "spanlab";
  result::Result result = conclude(work, records, terms).result;
  result.gpu = gpu;
  result.sandbox = machine.builder.sandbox().name();
  return result;
}

}  // namespace spanlab::pipeline
