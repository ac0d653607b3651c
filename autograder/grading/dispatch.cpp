#include "grading/dispatch.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iomanip>

#include "support/encoding.hpp"
#include "support/parallel.hpp"
#include "support/status_line.hpp"

namespace spanlab::pipeline {
namespace {

using Clock = std::chrono::steady_clock;

std::string label_of(const Job& job) {
  return fmt::format("{} {}{}", job.student, fmt::join(job.ids, " "), job.stage == Stage::time ? " timed" : "");
}

std::string outcome_of(const Records& records, const Job& job) {
  const std::optional<JobFailure> failure = records.failure(job.key);
  const std::optional<result::Result> record = records.find(job.verdict.empty() ? job.key : job.verdict);
  if (!record) return failure ? failure->text() : "its result is damaged";
  if (job.stage == Stage::time) return "on the " + record->gpu.value_or("GPU");
  if (job.stage == Stage::answers) {
    return fmt::format("{} right",
                       std::ranges::count(record->answers, result::Status::passed, &result::Answer::status));
  }
  return std::string(name_of(record->tasks.front().status)) +
         (failure ? ", with no prediction, since " + failure->text() : "");
}

/// Keeps the list of the jobs that have no record yet. Any thread may call it.
class Progress {
 public:
  Progress(const WorkerSetup& setup, std::vector<Job> jobs, Log& log)
      : records_(setup.records),
        pending_(without_finished(std::move(jobs))),
        count_(pending_.size()),
        log_(log),
        line_(stderr, count_) {}

  [[nodiscard]] Records& records() { return records_; }
  [[nodiscard]] std::vector<Job> pending() const { return pending_; }
  void show(const std::string& what, const std::string& state = "") { line_.update(what, state); }

  void finish(const Job& job) {
    const std::size_t done = ++done_;
    log_.record(fmt::format("[{}/{}] {}: {}", done, count_, label_of(job), outcome_of(records_, job)));
    const std::chrono::duration<double, std::ratio<60>> spent = Clock::now() - start_;
    const double left = spent.count() * static_cast<double>(count_ - done) / static_cast<double>(done);
    line_.update("", fmt::format("about {} min left ", std::ceil(left)));
    line_.finish(label_of(job));
  }

  /// Finishes the jobs that other machines have done. Only one thread may call this.
  void collect() {
    std::erase_if(pending_, [this](const Job& job) {
      const bool is_done = records_.has(job.key);
      if (is_done) finish(job);
      return is_done;
    });
  }

 private:
  [[nodiscard]] std::vector<Job> without_finished(std::vector<Job> jobs) const {
    std::erase_if(jobs, [this](const Job& job) { return records_.has(job.key); });
    return jobs;
  }

  Records records_;
  std::vector<Job> pending_;
  std::size_t count_;
  Log& log_;
  StatusLine line_;
  std::atomic<std::size_t> done_ = 0;
  Clock::time_point start_ = Clock::now();
};

/// Task i of the array takes the jobs i, i + tasks, and so on.
std::vector<slurm::Failure> run_array(const WorkerSetup& setup, const std::vector<Job>& jobs, std::size_t tasks,
                                      const slurm::Resources& resources, Progress& progress, Log& log) {
  const std::filesystem::path folder = setup.records / "slurm";
  const char* first_stage = setup.settings.purpose == Purpose::bench ? "count" : "emulate";
  const auto is_done = [&](std::size_t task) {
    for (std::size_t i = task; i < jobs.size(); i += tasks) {
      if (!progress.records().has(jobs[i].key)) return false;
    }
    return true;
  };
  const auto show = [&](const slurm::Progress& queue) {
    progress.show("Slurm:", fmt::format("{} running, {} waiting {}", queue.running, queue.waiting, queue.reason));
    progress.collect();
  };
  std::vector<slurm::Failure> failures =
      slurm::run({.name = jobs.front().stage == Stage::time ? "time" : first_stage,
                  .folder = folder,
                  .command = share_command(setup, jobs, tasks, folder),
                  .tasks = tasks,
                  .is_done = is_done,
                  .resources = resources,
                  .on_progress = show,
                  .on_notice = [&](const std::string& notice) { log.say("Slurm: " + notice); }});
  progress.collect();
  return failures;
}

}  // namespace

void Log::record(std::string_view line) { write(line, isatty(STDERR_FILENO) == 0); }

void Log::write(std::string_view line, bool aloud) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  const std::string text = printable(line) + '\n';
  const std::scoped_lock lock(guard_);
  file_ << std::put_time(&local, "%F %T ") << text << std::flush;
  if (aloud) std::fputs(text.c_str(), stderr);
}

void run_here(const WorkerSetup& setup, const std::vector<Job>& jobs, std::size_t workers, std::size_t processors,
              Log& log) {
  Progress progress(setup, jobs, log);
  const std::vector<Job> pending = progress.pending();
  in_parallel(pending.size(), workers, [&](std::size_t i) {
    progress.show(label_of(pending[i]));
    // The last few also get the processors that the others leave behind.
    run_job(setup, pending[i], processors / std::min(workers, pending.size() - i));
    progress.finish(pending[i]);
  });
}

void run_on_slurm(const WorkerSetup& setup, const std::vector<Job>& jobs, std::size_t tasks,
                  const slurm::Resources& resources, Log& log) {
  constexpr const char* remedy = "Mend that and run the command again";
  Progress progress(setup, jobs, log);
  const std::size_t pending = progress.pending().size();
  if (pending == 0) return;
  const std::vector<slurm::Failure> failures =
      run_array(setup, jobs, std::min(tasks, jobs.size()), resources, progress, log);
  const std::vector<Job> left = progress.pending();
  if (left.empty()) return;
  if (left.size() == pending && failures.size() > 1) {
    throw MachineFault("no task of the job array got anything done", remedy, "The first " + failures.front().why);
  }
  // A job that brings its task down must not take the rest of that task's share with it.
  log.say(fmt::format("Slurm: {} left over, to be tried in a task each", left.size()));
  for (const slurm::Failure& failure : run_array(setup, left, left.size(), resources, progress, log)) {
    progress.records().save(left[failure.task].key, JobFailure::from(MachineFault("its Slurm task left no result",
                                                                                  remedy, "It " + failure.why)));
  }
}

}  // namespace spanlab::pipeline
