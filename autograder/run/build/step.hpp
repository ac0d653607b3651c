/// @file
/// One run of a compiler or linker, through the cache.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run/build/cache.hpp"
#include "support/process/child.hpp"

namespace spanlab::build {

/// A step that includes files lists them in a file of this name, in Make's syntax.
constexpr const char* dependency_file = "includes.d";
/// A step's output is kept under this name, beside its products.
constexpr const char* log_file = "log";

/// A step runs in an empty folder, and names its products relative to that folder.
struct Step {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  std::string versions;                       ///< of the program and of those that it runs
  std::vector<std::filesystem::path> inputs;  ///< the files that it is known to read
  std::vector<std::string> products;          ///< the files to keep
  process::Limits limits = process::limits::compiler;
  process::Confinement confinement;  ///< it may read its `inputs` too
};

struct StepResult {
  std::filesystem::path folder;  ///< holds those products that were made, even if the step failed
  process::Exit exit;            ///< `output` is all that the step printed
  std::vector<std::filesystem::path> headers;
};

/// Runs the step, unless it has succeeded before with the same arguments, inputs and headers. No more steps run at
/// once than there are processors, and a step that another thread or process is running is waited for.
StepResult run_step(const Step& step, const Cache& cache);

}  // namespace spanlab::build
