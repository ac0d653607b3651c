/// @file
/// `check` and `bench`: the pipeline on one person's own files.
#pragma once

#include "grading/records.hpp"
#include "grading/selection.hpp"
#include "grading/work.hpp"
#include "run/slurm/slurm.hpp"

namespace spanlab::pipeline {

struct OwnRequest {
  Purpose purpose = Purpose::check;
  Selection selection;
  std::string only_case;
  std::string only_size;         ///< as `--size` gives it; empty for the manifest's sizes
  std::string sandbox = "none";  ///< a student's own code needs none
  std::string gpu = "auto";
  std::string profile;  ///< as `--profile` names it
  std::uint64_t jobs = 0;
  slurm::Request slurm;  ///< if wanted, each task is counted in a CPU job, and then all are timed in one GPU job
};

/// Throws InputError for a mistake in the request, and MachineFault if the machine fails twice.
result::Result grade_own_files(const OwnRequest& request);
/// Does the same, but runs no stage that `records` already has, and adds the others to it.
result::Result grade_own_files(const OwnRequest& request, Records& records);

}  // namespace spanlab::pipeline
