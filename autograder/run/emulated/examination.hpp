/// @file
/// Records a run until the recording holds the blocks that matter, and draws a history and a trace from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "run/emulated/recorded_run.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::emulated {

/// What to examine. The last three are for a task's case.
struct Examined {
  /// Runs it with the recorder on: the debug build, or else the optimised one.
  std::function<RecordedRun(const replay::Selection&, bool debug_build)> record;
  std::string title;
  std::optional<std::uint64_t> block;  ///< to show in each launch, whatever went wrong elsewhere
  bool starts_optimised = false;
  bool is_known_wrong = false;            ///< then the optimised build is tried too, if the debug build is right
  std::vector<result::Finding> findings;  ///< if given, the trace shows these, and not those of the recorded run
  std::size_t most_values = 0;            ///< see traced::trace_data()

  const Submission* submission = nullptr;
  const grading::Spec* spec = nullptr;
  const grading::Instance* instance = nullptr;
};

struct Examination {
  std::vector<result::Finding> findings;  ///< of the recorded run. A wrong result has its history
  std::string output;
  std::string trace;  ///< see result::TaskResult::trace
};

/// Throws what `examined.record` throws.
Examination examine(const Examined& examined);

/// Returns the line at which the task's function is defined, for a wrong result that no other line had a part in.
result::Location task_function(const Submission& submission, std::string role);

}  // namespace spanlab::emulated
