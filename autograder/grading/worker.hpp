/// @file
/// Runs the pipeline in a process of its own, so that whatever a submission does to the grader costs one job. A worker
/// gets its order as JSON in its arguments, and leaves its results in the records.
#pragma once

#include "grading/pipeline.hpp"

namespace spanlab::pipeline {

/// The hidden command that calls serve().
constexpr const char* worker_command = "grade-worker";

/// All that a worker needs besides its job. Paths are absolute.
struct WorkerSetup {
  Settings settings;
  std::filesystem::path course;
  std::filesystem::path sources;  ///< holds a folder for each student
  std::filesystem::path records;
  std::filesystem::path cache;                 ///< holds what all jobs share, such as the oracle
  std::vector<std::filesystem::path> secrets;  ///< further folders that a submission must not see
  std::string sandbox = "auto";
  std::string gpu = "auto";
  std::string profile;  ///< as `--profile` names it
};

struct Job {
  Stage stage = Stage::emulate;  ///< a job that predicts emulates first, since both need the same build
  std::vector<std::string> ids;  ///< "scan/blelloch" or "scan/answers". Only a job that times has several
  std::string student;           ///< one of those who handed it in
  std::string key;               ///< of the last record that it leaves
  std::string verdict;           ///< the key of what it emulates, if it does
  std::string folder;            ///< holds the files, in the setup's `sources`. If it is empty, `student` does
};

/// Returns the profile that `--profile` names, or nothing for "none". Throws InputError.
std::optional<model::Profile> profile_named(const std::string& name, const std::optional<std::string>& gpu = {});

/// Has a worker do the job on `processors`, and records its failure if it leaves no result. Throws InputError for a
/// fault of the course, which would strike every job.
void run_job(const WorkerSetup& setup, const Job& job, std::size_t processors);

/// Writes the jobs to a file in `folder`, and returns a command line to which a number below `shares` is to be added.
/// The command then runs every `shares`th job, starting from that number.
std::vector<std::string> share_command(const WorkerSetup& setup, const std::vector<Job>& jobs, std::size_t shares,
                                       const std::filesystem::path& folder);

/// Is the other end of both. `words` are the arguments that follow worker_command.
void serve(const std::vector<std::string>& words);

}  // namespace spanlab::pipeline
