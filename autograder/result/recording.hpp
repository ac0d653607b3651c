/// @file
/// The kit's recorded measurements of its references: `<assignment>/recorded/<profile>.json`, each a result of `bench`.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "result/result.hpp"

namespace spanlab::result {

/// Returns the recording made on `profile` ("h100"), if there is one. Throws InputError, naming the file.
std::optional<Result> load_recording(const std::filesystem::path& assignment_folder, std::string_view profile);

/// Does the same, but falls back on the first recording by name. Its `gpu` says where it was measured.
std::optional<Result> load_nearest_recording(const std::filesystem::path& assignment_folder, std::string_view profile);

/// Returns the time of the reference for a task ("scan/blelloch") in one case, if it was measured.
std::optional<RecordedTime> recorded_time(const Result& recording, std::string_view task_id,
                                          std::string_view case_name);

/// Fills Timing::reference in each of the task's rows that the recording has.
void add_reference_times(TaskResult& task, const Result& recording);

}  // namespace spanlab::result
