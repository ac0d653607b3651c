/// @file
/// Runs numbered tasks on a Slurm cluster, as job arrays, until each has left its result.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace spanlab::slurm {

/// What each task asks for. Whatever is empty is left to the cluster.
struct Resources {
  std::string partition;
  std::string account;
  std::string gres;                  ///< "gpu:1", "gpu:h100:1"
  std::string time;                  ///< as sbatch takes it: "30", "1:00:00"
  std::vector<std::string> options;  ///< more words for sbatch, such as "--qos=short". They override the above
};

/// `--slurm` and the options that go with it.
struct Request {
  bool wanted = false;
  Resources resources;
  std::string gpu_partition;

  /// Throws InputError if options were given without `--slurm`.
  void require_consistent() const;
  [[nodiscard]] bool names_gpu() const { return !resources.gres.empty() || !gpu_partition.empty(); }
  [[nodiscard]] Resources without_gpu() const;
  [[nodiscard]] Resources with_gpu() const;
};

struct Progress {
  std::size_t done = 0;
  std::size_t running = 0;
  std::size_t waiting = 0;
  std::size_t given_up = 0;
  std::string reason;  ///< why the first waiting task waits: "Resources", "PartitionTimeLimit"
};

struct Job {
  std::string name;  ///< a word or two, for squeue and the logs: "emulate"
  /// It holds the script and the logs, and the nodes must share it. With `name`, it identifies the job: tasks that an
  /// earlier, killed submitter left in the queue are waited for if their command is the same, and else cancelled.
  std::filesystem::path folder;
  /// A program, by its absolute path, and its arguments. The task's number, from 0, is added as the last. It starts in
  /// the submitter's folder and environment. It may be run twice, so it should write its result by renaming.
  std::vector<std::string> command;
  std::size_t tasks = 0;
  /// Returns whether a task's result exists. Only this decides: a task that is done is never submitted.
  std::function<bool(std::size_t)> is_done;
  Resources resources;
  std::size_t most_attempts = 3;
  std::function<void(const Progress&)> on_progress;       ///< after each look at the queue
  std::function<void(const std::string&)> on_notice;      ///< "task 3 was cancelled; submitting it again"
  std::chrono::milliseconds longest_poll_interval{5000};  ///< it starts shorter
};

/// A task that left no result in all its attempts.
struct Failure {
  std::size_t task = 0;
  std::string why;  ///< "ran out of time (job 12_3); its log is ...", and the log's last lines
};

/// Slurm is not installed, cannot be reached, or refused the job. The message has its words.
struct Refused : std::runtime_error {
  explicit Refused(const std::string& why, bool too_many = false) : std::runtime_error(why), is_too_many(too_many) {}
  bool is_too_many;  ///< the cluster would take fewer tasks at once
};

/// SIGINT or SIGTERM came, and the job's tasks were cancelled.
struct Interrupted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws Refused unless the cluster would accept such a task. Nothing is queued.
void validate(const Resources& resources);

/// Submits the tasks that are not done, waits, and submits again those that end without a result. Not reentrant.
std::vector<Failure> run(const Job& job);

}  // namespace spanlab::slurm
