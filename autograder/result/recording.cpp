#include "result/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "result/json.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace spanlab::result {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_name = "recorded";

}  // namespace

std::optional<Result> load_recording(const fs::path& assignment_folder, std::string_view profile) {
  const fs::path file = assignment_folder / folder_name / fmt::format("{}.json", profile);
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return std::nullopt;
  try {
    return from_json(read_file(file));
  } catch (const std::invalid_argument& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

std::optional<Result> load_nearest_recording(const fs::path& assignment_folder, std::string_view profile) {
  if (std::optional<Result> exact = load_recording(assignment_folder, profile)) return exact;
  std::set<std::string> profiles;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(assignment_folder / folder_name, ignored)) {
    if (entry.path().extension() == ".json") profiles.insert(entry.path().stem().string());
  }
  return profiles.empty() ? std::nullopt : load_recording(assignment_folder, *profiles.begin());
}

std::optional<RecordedTime> recorded_time(const Result& recording, std::string_view task_id,
                                          std::string_view case_name) {
  const auto task = std::ranges::find(recording.tasks, task_id, &TaskResult::id);
  if (task == recording.tasks.end() || !recording.gpu) return std::nullopt;
  const auto row = std::ranges::find(task->timings, case_name, &Timing::case_name);
  if (row == task->timings.end() || !row->measured_us) return std::nullopt;
  return RecordedTime{*recording.gpu, *row->measured_us, row->floor_us, row->peers};
}

void add_reference_times(TaskResult& task, const Result& recording) {
  for (Timing& row : task.timings) row.reference = recorded_time(recording, task.id, row.case_name);
}

}  // namespace spanlab::result
