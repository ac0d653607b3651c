/// @file
/// Runs the tasks of one assignment on a GPU, input by input, so that each input is made once for all of them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "run/gpu/timings.hpp"
#include "support/process/child.hpp"

namespace spanlab::gpu {

/// One measurement (a warm-up and at least three calls) that takes longer than this counts as a hang.
constexpr process::Seconds default_patience{30};

struct Entry {
  std::string id;
  std::filesystem::path program;
  std::vector<course::BenchPoint> points;
};

struct SessionOptions {
  std::filesystem::path baseline_program;
  process::Seconds patience = default_patience;
  std::function<void(const std::string&)> progress = [](const std::string&) {};
  process::Sandbox sandbox;  ///< for the entries' programs
};

/// Returns the timings of each entry, in the order of its points. Sizes shrink to fit the GPU and the host. The caller
/// must hold the GPU's lock. Throws MachineFault if the kit's own process cannot use the GPU.
std::vector<TaskTimings> run_session(const grading::Grading& grading, std::vector<Entry> entries,
                                     const SessionOptions& options);

}  // namespace spanlab::gpu
