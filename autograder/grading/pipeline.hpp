/// @file
/// The one pipeline. `check`, `bench`, `grade`, Gradescope and Slurm's jobs all call observe(), and then conclude().
#pragma once

#include "grading/records.hpp"
#include "grading/work.hpp"
#include "timing/gpu_search.hpp"

namespace spanlab::pipeline {

/// Where the stages run. Nothing here changes a verdict.
struct Machine {
  build::Builder builder;
  std::optional<timing::Gpu> card;         ///< without one, nothing is timed
  std::size_t jobs = 0;                    ///< 0 for one on each processor
  std::function<void()> before_recording;  ///< may throw, to keep a record from being made
};

inline const std::vector<Stage> all_stages{Stage::emulate, Stage::time, Stage::predict, Stage::answers};

/// Runs those of the stages that have no record yet, in the order given, and records what they observe. A stage that
/// the machine fails is tried once more. If it fails again, this throws MachineFault and records nothing of it.
void observe(const Machine& machine, const Work& work, const std::vector<Stage>& stages, Records& records);

/// Returns the tasks of which the records say that they gave right answers, and that are so worth timing.
std::vector<const TaskWork*> worth_timing(const Work& work, const Records& records);

}  // namespace spanlab::pipeline
