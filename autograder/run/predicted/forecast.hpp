/// @file
/// Predicts the counts and time of a student's code at any size, with no GPU. docs/extrapolation.md explains how.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "model/profile.hpp"
#include "model/workload.hpp"
#include "result/result.hpp"
#include "run/build/builder.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::predicted {

/// Limits how much the emulator runs. The limit is in instructions, so a forecast is the same on every machine.
enum class Effort : std::uint8_t {
  quick,     ///< a fraction of a second for a task, on top of `check`
  thorough,  ///< seconds, for `bench`, questions and points
};

struct Options {
  model::Profile profile;  ///< the host code sees its multiprocessors and their limits
  Effort effort = Effort::thorough;
  std::size_t jobs = 0;  ///< inputs at once; 0 for one on each processor
};

struct Forecast {
  std::optional<result::Prediction> prediction;
  std::string no_prediction;  ///< why there is none
  model::Workload workload;   ///< what the models were given
};

/// Returns the rates of arithmetic and of each level of memory, as the floor and the machine model take them.
result::Roofs roofs_of(const model::Profile& profile);

/// Returns a forecast for each spec. Specs that differ only in size share their runs, so more sizes cost little. A
/// failure of the submission is reported in `no_prediction`, and a fault of the machine throws.
std::vector<Forecast> forecast(const build::Builder& builder, const emulated::Submission& submission,
                               std::span<const grading::Spec> specs, const Options& options);

}  // namespace spanlab::predicted
