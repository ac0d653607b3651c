/// @file
/// Gets jobs done, on this machine or on a cluster, and says how far it has come.
#pragma once

#include <fstream>

#include "grading/worker.hpp"
#include "run/slurm/slurm.hpp"

namespace spanlab::pipeline {

/// Lines for standard error and, with the time of each, for a file. Any thread may write to it.
class Log {
 public:
  explicit Log(const std::filesystem::path& file = {}) : file_(file, std::ios::app) {}

  void say(std::string_view line) { write(line, true); }
  /// Does the same, but not on a terminal, where a status line takes its place.
  void record(std::string_view line);
  /// Writes to the file alone.
  void keep(std::string_view line) { write(line, false); }

 private:
  void write(std::string_view line, bool aloud);

  std::ofstream file_;
  std::mutex guard_;
};

/// Runs those of the jobs that have no record yet, `workers` at a time, with `processors` for all of them.
void run_here(const WorkerSetup& setup, const std::vector<Job>& jobs, std::size_t workers, std::size_t processors,
              Log& log);

/// Does the same in a job array of at most `tasks` tasks. Give it the finished jobs too: a run that takes over from a
/// killed one then asks for the same array, and waits for the tasks that are still in the queue.
void run_on_slurm(const WorkerSetup& setup, const std::vector<Job>& jobs, std::size_t tasks,
                  const slurm::Resources& resources, Log& log);

}  // namespace spanlab::pipeline
