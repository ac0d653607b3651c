// Files are polled, since inotify hears nothing on a network share or on a Windows drive under WSL.
#include "grading/watch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "grading/questions/questions.hpp"
#include "support/encoding.hpp"
#include "support/hash.hpp"

namespace spanlab::pipeline {
namespace {

namespace fs = std::filesystem;

/// Returns the files that decide the result, whether they exist or not.
std::vector<fs::path> files_to_watch(const Selection& selection) {
  const course::Course course = selection.load_course();
  const course::Scope scope = course.scope(selection.ids);
  const fs::path from = selection.source_folder(course);
  std::vector<course::Selected> tasks = scope.tasks;
  std::vector<fs::path> files;
  for (const course::Assignment* assignment : scope.questions) {
    files.push_back(from / assignment->name / course::answers_file_name);
    for (const course::Selected& task : questions::tasks_behind(*assignment)) tasks.push_back(task);
  }
  for (const auto& [assignment, task] : tasks) files.push_back(from / assignment->name / task->file_name());
  return files;
}

/// Returns text that changes whenever one of the files is saved. Some file systems keep only whole seconds.
std::string state_of(const std::vector<fs::path>& files) {
  std::string state;
  for (const fs::path& file : files) {
    std::error_code missing;
    const fs::file_time_type time = fs::last_write_time(file, missing);
    state += missing ? "-" : fmt::format("{} {} ", time.time_since_epoch().count(), hash_of_file(file).value_or(""));
  }
  return state;
}

/// An editor may save in several steps, so this waits until the files have stopped changing. Returns their state.
std::string wait_for_a_save(const std::vector<fs::path>& files, const std::string& graded) {
  constexpr std::chrono::milliseconds interval{100};
  for (std::string last = graded;;) {
    std::this_thread::sleep_for(interval);
    const std::string now = state_of(files);
    if (now != graded && now == last) return last;
    last = now;
  }
}

}  // namespace

void watch_own_files(const OwnRequest& request, const std::function<void(const result::Result&)>& present) {
  const std::vector<fs::path> files = files_to_watch(request.selection);
  Records records;
  // The state is taken before each round, so that a save during the round starts another.
  std::string state = state_of(files);
  for (bool is_first = true;; is_first = false) {
    // .vscode/tasks.json knows a round by its first and its last line.
    fmt::print(stderr, "{}Checking.\n", !is_first && isatty(STDERR_FILENO) == 1 ? "\x1b[H\x1b[2J" : "");
    try {
      present(grade_own_files(request, records));
    } catch (const std::runtime_error& error) {
      if (is_first) throw;
      warn(error.what());
    }
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
    fmt::print(stderr, "Waiting for a save. Ctrl-C stops.\n");
    state = wait_for_a_save(files, state);
  }
}

}  // namespace spanlab::pipeline
