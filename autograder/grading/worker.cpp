#include "grading/worker.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "run/gpu/choice.hpp"
#include "run/gpu/programs.hpp"
#include "run/predicted/predictions.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

/// A path may hold any bytes, and a JSON string only Unicode.
template <>
struct nlohmann::adl_serializer<std::filesystem::path> {
  static void to_json(json& out, const std::filesystem::path& path) {
    out = std::vector(path.native().begin(), path.native().end());
  }
  static void from_json(const json& in, std::filesystem::path& path) {
    path = std::string(in.get<std::vector<char>>().data(), in.size());
  }
};

namespace spanlab::course {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, n, dimensions)

}  // namespace spanlab::course

namespace spanlab::pipeline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, purpose, seed, only_case, only_size, kit_version, kit_hash, compiler,
                                   confined)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerSetup, settings, course, sources, records, cache, secrets, sandbox, gpu,
                                   profile)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, stage, ids, student, key, verdict, folder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobFailure, reason, message)

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Reason = JobFailure::Reason;

/// The pipeline has limits of its own for all that it starts. These are for a worker that is itself stuck or stopped.
constexpr process::Limits worker_limits{.wall_time = std::chrono::hours{2},
                                        .output_bytes = process::limits::mebibyte,
                                        .stopped_time = std::chrono::minutes{1}};

/// A result under the wrong key would be believed for good, so a worker checks its key before and after the work.
Work plan_job(const WorkerSetup& setup, const Job& job, const course::Course& course,
              const build::Toolchain& toolchain) {
  Settings settings = setup.settings;
  settings.describe_tools(&toolchain);
  Work work = Planner(course, course.scope(job.ids), settings, profile_named(setup.profile))
                  .plan(setup.sources / (job.folder.empty() ? job.student : job.folder));
  if (job.stage == Stage::answers ? work.sheets.at(0).key == job.key : work.tasks.back().keys[job.stage] == job.key)
    return work;
  throw InputError(
      fmt::format("the kit, the compiler ({}), the course or the files of {} are not what they were when this run "
                  "began. Run it again",
                  settings.compiler, job.student));
}

/// Returns a failure only if the job is to time and finds no GPU.
std::optional<JobFailure> do_job(const WorkerSetup& setup, const Job& job, std::size_t processors) {
  const course::Course course = course::load_course(setup.course, job.ids);
  const build::Builder shared(build::find_kit(), retried(build::find_toolchain), build::Cache(setup.cache));
  const Work work = plan_job(setup, job, course, shared.toolchain());

  // A class's builds are thrown away, so that the cache does not grow with it. A node has a disk of its own for them.
  const TempFolder builds(environment_variable("SLURM_JOB_ID") ? fs::temp_directory_path() : shared.cache().scratch());
  Machine machine{
      setup.settings.purpose == Purpose::grade ? shared.with_overlay(builds.path()) : shared, {}, processors};
  std::vector<fs::path> secrets{setup.course, setup.sources, setup.cache};
  secrets.insert(secrets.end(), setup.secrets.begin(), setup.secrets.end());
  retried([&] { machine.builder.confine(setup.sandbox, secrets); });
  if (job.stage == Stage::time) {
    machine.card = gpu::choose_gpu(setup.gpu, shared.toolchain());
    if (!machine.card) return JobFailure{Reason::no_gpu, "the job found no GPU to use"};
    // The first worker to meet this kind of card builds the timer and the peers for all.
    std::ignore = retried([&] {
      return gpu::Programs(shared, machine.card->architecture).baseline(*work.tasks.front().submission.assignment);
    });
  }

  machine.before_recording = [&] {
    plan_job(setup, job, course::load_course(setup.course, job.ids), shared.toolchain());
  };
  Records records(setup.records);
  observe(machine, work,
          job.stage == Stage::predict ? std::vector{Stage::emulate, Stage::predict} : std::vector{job.stage}, records);
  return std::nullopt;
}

/// The reply is a JobFailure, a refusal, or an empty object if the job is done.
Json reply_to(const Json& order) {
  try {
    const std::optional<JobFailure> failure = do_job(order.at("setup"), order.at("job"), order.at("processors"));
    return failure ? Json(*failure) : Json::object();
  } catch (const InputError& error) {
    return {{"refusal", error.what()}};
  } catch (const std::exception& error) {
    return JobFailure::from(error);
  }
}

/// Says why a worker gave no reply. Only a crash, or work without end, is the kit's own failure.
JobFailure failure_of_silent(const process::Exit& exit) {
  try {
    process::require_undisturbed(exit, "the grader");
    process::require_promised_limits(exit.errors);
  } catch (const MachineFault& fault) {
    return JobFailure::from(fault);
  }
  const std::string what = "the grader " + process::describe(exit);
  if (exit.cause != process::Exit::Cause::exited) return {Reason::kit, what};
  return JobFailure::from(MachineFault(what, "`spanlab doctor` checks the machine", exit.errors));
}

}  // namespace

std::optional<model::Profile> profile_named(const std::string& name, const std::optional<std::string>& gpu) {
  return name == "none" ? std::nullopt : std::optional(predicted::choose_profile(name, gpu));
}

void run_job(const WorkerSetup& setup, const Job& job, std::size_t processors) {
  Records records(setup.records);
  const Json order{{"setup", setup}, {"job", job}, {"processors", processors}};
  // Whatever ended the first worker may have had nothing to do with its job.
  for (bool is_last = false; !records.has(job.key); is_last = true) {
    const process::Exit exit = process::run({.program = build::this_program(),
                                             .arguments = {worker_command, order.dump()},
                                             .inherit_environment = true,
                                             .limits = worker_limits});
    const std::vector<std::string_view> lines = lines_of(exit.output);
    const Json reply = lines.empty() ? Json() : Json::parse(lines.back(), nullptr, false);
    if (reply.contains("refusal")) throw InputError(reply.at("refusal").get<std::string>());
    if (records.has(job.key)) return;
    if (reply.contains("reason")) {
      records.save(job.key, reply.get<JobFailure>());
    } else if (is_last || exit.cause == process::Exit::Cause::wall_time) {
      records.save(job.key, failure_of_silent(exit));
    }
  }
}

std::vector<std::string> share_command(const WorkerSetup& setup, const std::vector<Job>& jobs, std::size_t shares,
                                       const fs::path& folder) {
  const std::string list = Json{{"setup", setup}, {"jobs", jobs}, {"shares", shares}}.dump();
  const fs::path file = folder / (hash_of(list) + ".json");
  replace_file(file, list, folder);
  return {build::this_program(), worker_command, file};
}

void serve(const std::vector<std::string>& words) {
  if (words.size() == 1) {
    // The reply has a line of its own, since the course's grading code may print too.
    fmt::print("\n{}\n", reply_to(Json::parse(words.front())).dump(-1, ' ', false, Json::error_handler_t::replace));
    return;
  }
  const Json list = Json::parse(read_file(words.at(0)));
  const Json& jobs = list.at("jobs");
  for (std::size_t i = std::stoull(words.at(1)); i < jobs.size(); i += list.at("shares").get<std::size_t>()) {
    fmt::print(stderr, "{}\n", jobs[i].dump());
    run_job(list.at("setup"), jobs[i], processor_count());
  }
}

}  // namespace spanlab::pipeline
