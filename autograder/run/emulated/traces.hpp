/// @file
/// What `spanlab trace` does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "run/emulated/examination.hpp"
#include "run/emulated/recorded_task.hpp"
#include "run/emulated/whole_program.hpp"

namespace spanlab::emulated {

struct Traced {
  std::string title;
  Examination examination;  ///< has no trace if the code does not compile
};

/// An empty `case_name` is for RecordableTask::choose_case(). `block` is shown in every launch that has it. Throws
/// InputError, also for a task that is still the skeleton.
Traced trace_task(const RecordableTask& task, const std::string& case_name, std::optional<std::uint64_t> block);

/// Throws InputError for a file or folder that cannot be used.
Traced trace_program(const RunRequest& request, std::optional<std::uint64_t> block);

}  // namespace spanlab::emulated
