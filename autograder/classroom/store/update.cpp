#include "classroom/store/update.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <random>
#include <set>

#include "run/emulated/cases.hpp"
#include "run/emulated/contract.hpp"
#include "run/gpu/choice.hpp"
#include "support/parallel.hpp"

namespace spanlab::store {
namespace {

using pipeline::Job;
using pipeline::Stage;

/// Thousands of tasks that take seconds each would overload a cluster's scheduler.
constexpr std::size_t default_array_tasks = 100;

/// Returns a seed that is too long to guess, and short enough for any JSON reader to hold exactly.
std::uint64_t fresh_seed() {
  constexpr std::uint64_t largest = (std::uint64_t{1} << 53) - 1;
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>(2, largest)(random);
}

class Update {
 public:
  Update(const course::Course& course, const course::Scope& scope, const Options& options, pipeline::Log& log)
      : course_(course), scope_(scope), options_(options), store_(options.out), records_(store_.folder()), log_(log) {
    // A cluster's nodes are sure to share nothing but --out.
    const std::filesystem::path cache =
        options.slurm.wanted ? store_.folder() / "build" : absolute(build::Cache::default_folder());
    const pipeline::Settings settings{pipeline::Purpose::grade};
    setup_ = {settings,        course.folder, store_.attempts(),
              store_.folder(), cache,         {std::filesystem::absolute(options.submissions), store_.out()},
              options.sandbox, options.gpu,   options.profile};
  }

  Outcome run(const std::vector<const Attempt*>& attempts) && {
    begin_run();
    const bool times = has_gpu();
    if (times && !options_.slurm.wanted) setup_.gpu = "on";  // a card that a worker then misses has failed
    if (options_.redo == Redo::timing && !times) throw InputError("--redo timing needs a GPU, and there is none");
    // With a card at hand speed always counts, or one student's first right answer would change everyone's maximum.
    Outcome outcome{.settings = setup_.settings, .timed = times && !options_.slurm.wanted};
    std::map<std::uint64_t, std::vector<const Attempt*>> by_seed{{setup_.settings.seed, {}}};
    for (const Attempt* attempt : attempts) by_seed[attempt->seed].push_back(attempt);
    for (const auto& [seed, alike] : by_seed) {
      setup_.settings.seed = seed;
      const pipeline::Planner planner(course_, scope_, setup_.settings, pipeline::profile_named(options_.profile));
      emulations_.clear();
      timings_.clear();
      for (const Attempt* attempt : alike) plan(work_of(planner, attempt->student), *attempt, times);
      run_jobs(times, outcome);
      outcome.planners.emplace(seed, planner);
    }
    return outcome;
  }

 private:
  void run_jobs(bool times, Outcome& outcome) {
    const auto is_pending = [&](const Job& job) { return !records_.has(job.key); };
    const std::size_t pending = std::ranges::count_if(emulations_, is_pending);
    outcome.graded += pending;
    outcome.reused += emulations_.size() - pending;
    log_.say(fmt::format("{} different files: {} to grade, {} graded before. Seed {}.", emulations_.size(), pending,
                         emulations_.size() - pending, setup_.settings.seed));
    if (pending > 0) {
      prepare();
      dispatch(emulations_, options_.slurm.without_gpu(), jobs());
    }

    std::erase_if(timings_, [&](Job& job) {
      const std::optional<result::Result> verdict = records_.find(std::exchange(job.verdict, {}));
      return !verdict || !gave_right_answers(verdict->tasks.front());
    });
    if (times && std::ranges::any_of(timings_, is_pending)) {
      if (pending == 0) prepare();
      log_.say("Timing the files that gave right answers.");
      // One worker holds the card's lock. With processors to spare, others compile meanwhile.
      constexpr std::size_t processors_each = 4;
      constexpr std::size_t most_workers = 4;
      dispatch(timings_, options_.slurm.with_gpu(), std::clamp<std::size_t>(jobs() / processors_each, 1, most_workers));
    }
    outcome.timed |= std::ranges::any_of(timings_, [&](const Job& job) { return records_.find(job.key).has_value(); });
  }

  void begin_run() {
    const std::optional<pipeline::Settings> last = store_.last_run();
    pipeline::Settings& run = setup_.settings;
    run.seed = seed_for(options_);
    run.confined = options_.sandbox != "none";
    try {
      toolchain_ = retried(build::find_toolchain);
    } catch (const MachineFault&) {
      if (!last) throw;
      run.compiler = last->compiler;
    }
    run.describe_tools(toolchain_ ? &*toolchain_ : nullptr);
    if (last && last->seed != run.seed) {
      log_.say(fmt::format("The seed was {}, and a grade holds only for its own seed.", last->seed));
    }
    if (last && std::tie(last->kit_version, last->kit_hash, last->compiler) !=
                    std::tie(run.kit_version, run.kit_hash, run.compiler)) {
      log_.say(
          fmt::format("The last run had another build of the kit or another compiler (spanlab {}, {}), and a "
                      "grade holds only for its own.",
                      last->kit_version, last->compiler));
    }
    store_.save(run);
  }

  /// Forgets a record that is a failure, is damaged or is to be redone. Returns false if the key was seen before.
  bool register_key(const std::string& key, Stage stage) {
    if (!seen_keys_.insert(key).second) return false;
    const std::optional<result::Result> stored = records_.find(key);
    const bool stays = stored && options_.redo != Redo::all &&
                       (options_.redo != Redo::timing || stage != Stage::time) &&
                       (options_.redo != Redo::review || stored->status() != result::Status::needs_review);
    if (!stays) records_.forget(key);
    return true;
  }

  /// Does the same, but retries a prediction that crashed the kit only with --redo, so that rescoring runs nothing.
  void register_prediction(const Job& job) {
    const std::optional<pipeline::JobFailure> failure = records_.failure(job.key);
    if (!records_.has(job.verdict)) {
      records_.forget(job.key);
    } else if (options_.redo != Redo::nothing || !failure || failure->reason != pipeline::JobFailure::Reason::kit) {
      register_key(job.key, job.stage);
    }
  }

  void plan(const pipeline::Work& work, const Attempt& attempt, bool times) {
    const std::string& student = attempt.student.id;
    const std::string folder = attempt.hash();
    for (const auto& [submission, doubt, keys] : work.tasks) {
      if (keys.empty() || !register_key(keys.at(Stage::emulate), Stage::emulate)) continue;
      const Stage last = work.profile ? Stage::predict : Stage::emulate;
      emulations_.push_back({last, {submission.task->id()}, student, keys.at(last), keys.at(Stage::emulate), folder});
      timings_.push_back(
          {Stage::time, {submission.task->id()}, student, keys.at(Stage::time), keys.at(Stage::emulate), folder});
      if (work.profile) register_prediction(emulations_.back());
      // Without a GPU, even --redo keeps stored times.
      if (times || !records_.find(keys.at(Stage::time))) register_key(keys.at(Stage::time), Stage::time);
    }
    for (const pipeline::SheetWork& sheet : work.sheets) {
      if (sheet.key.empty() || !register_key(sheet.key, Stage::answers)) continue;
      emulations_.push_back({Stage::answers, {answers_id(*sheet.assignment)}, student, sheet.key, "", folder});
    }
  }

  /// Decides whether to time, before any work is done, since `--gpu on` without a GPU is an error. With Slurm the
  /// options decide, because the machine that submits the jobs may have no GPU.
  [[nodiscard]] bool has_gpu() const {
    if (options_.slurm.wanted) return options_.gpu == "on" || (options_.gpu == "auto" && options_.slurm.names_gpu());
    if (!toolchain_ && options_.gpu != "on") return false;
    return gpu::choose_gpu(options_.gpu, toolchain()).has_value();
  }

  [[nodiscard]] build::Toolchain toolchain() const { return toolchain_ ? *toolchain_ : build::find_toolchain(); }

  /// Builds what all jobs share, so that a fault that would fail them all shows at once.
  void prepare() {
    build::Builder builder(build::find_kit(), toolchain(), build::Cache(setup_.cache));
    if (options_.slurm.wanted) {
      slurm::validate(options_.slurm.without_gpu());
      if (has_gpu()) slurm::validate(options_.slurm.with_gpu());
    } else {
      retried([&] { builder.confine(setup_.sandbox); });
      setup_.sandbox = builder.sandbox().name();
    }
    auto working = std::async(std::launch::async, [&] { retried([&] { builder.require_working(); }); });
    const auto load = [&](const course::Assignment& it) {
      return retried([&] { return &emulated::load_grading(builder, it); });
    };
    in_parallel(scope_.tasks.size(), processor_count(), [&](std::size_t i) {
      const auto& [assignment, task] = scope_.tasks[i];
      emulated::require_cases_for_contract(*task, emulated::cases_of(*load(*assignment), *task, setup_.settings.seed));
    });
    for (const course::Assignment* assignment : scope_.questions) load(*assignment);
    working.get();
  }

  [[nodiscard]] std::size_t jobs() const {
    if (options_.jobs > 0) return options_.jobs;
    return options_.slurm.wanted ? default_array_tasks : processor_count();
  }

  void dispatch(const std::vector<Job>& list, const slurm::Resources& on_cluster, std::size_t workers_here) {
    if (options_.slurm.wanted) {
      run_on_slurm(setup_, list, jobs(), on_cluster, log_);
    } else {
      run_here(setup_, list, workers_here, jobs(), log_);
    }
  }

  const course::Course& course_;
  const course::Scope& scope_;
  const Options& options_;
  Store store_;
  pipeline::Records records_;
  pipeline::Log& log_;
  pipeline::WorkerSetup setup_;
  std::optional<build::Toolchain> toolchain_;
  std::set<std::string> seen_keys_;
  std::vector<Job> emulations_;  ///< all that needs no GPU
  std::vector<Job> timings_;
};

}  // namespace

pipeline::Work work_of(const pipeline::Planner& planner, const intake::Student& student) {
  std::map<std::string, std::string> doubts;
  for (const intake::File& file : student.files) {
    if (file.outcome == intake::Outcome::needs_review)
      doubts[file.id] = student.refusal.empty() ? file.note : student.refusal;
  }
  return planner.plan(student.folder, doubts);
}

std::uint64_t seed_for(const Options& options) {
  const std::optional<pipeline::Settings> last = Store(options.out).last_run();
  return options.seed.value_or(last ? last->seed : fresh_seed());
}

Outcome update(const course::Course& course, const course::Scope& scope, const std::vector<const Attempt*>& attempts,
               const Options& options, pipeline::Log& log) {
  return Update(course, scope, options, log).run(attempts);
}

}  // namespace spanlab::store
