/// @file
/// Brings the store up to date with what a class has handed in.
#pragma once

#include "classroom/store/history.hpp"
#include "grading/dispatch.hpp"

namespace spanlab::store {

/// Says which stored results to throw away first.
enum class Redo : std::uint8_t { nothing, review, timing, all };

struct Options {
  std::string out;
  std::string submissions;
  std::optional<std::uint64_t> seed;  ///< by default the store's, and a fresh one for a new store
  std::string sandbox = "auto";
  std::string gpu = "auto";
  std::string profile;
  std::uint64_t jobs = 0;  ///< workers, or tasks of an array; 0 for the default
  Redo redo = Redo::nothing;
  slurm::Request slurm;
};

struct Outcome {
  pipeline::Settings settings;                          ///< of this run
  std::map<std::uint64_t, pipeline::Planner> planners;  ///< for its seed, and for that of each attempt
  std::size_t graded = 0;                               ///< different files that this run graded
  std::size_t reused = 0;                               ///< different files whose grade it found in the store
  bool timed = false;                                   ///< a GPU has measured some of the class, or stood ready to
};

/// Returns what the pipeline has to do for the files that were taken from a student's upload.
pipeline::Work work_of(const pipeline::Planner& planner, const intake::Student& student);

/// Returns the seed that the options name, or else the store's, or else a fresh one.
std::uint64_t seed_for(const Options& options);

/// Grades each attempt with its own seed. The caller has claimed the store. With nothing left to grade, this needs no
/// compiler, sandbox or cluster. It throws for a fault of the course, or of a machine on which no job can run.
Outcome update(const course::Course& course, const course::Scope& scope, const std::vector<const Attempt*>& attempts,
               const Options& options, pipeline::Log& log);

}  // namespace spanlab::store
