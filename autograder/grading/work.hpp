/// @file
/// What one student gives the pipeline to do. Each stage of it has a key, which is a hash of all that decides the
/// stage's outcome and of nothing else: not whose work it is, and not what it is worth. So equal work is done once.
#pragma once

#include <map>

#include "course/plan.hpp"
#include "model/profile.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::pipeline {

enum class Purpose : std::uint8_t {
  check,  ///< a student's own verdict, with quick predictions
  bench,  ///< counts and times at every size, and no points
  grade,  ///< a verdict that counts. Predictions are thorough where they could earn points
};

enum class Stage : std::uint8_t {
  emulate,  ///< answers, hazards and contract; or for a bench, counts
  time,     ///< a task that gave right answers, on a GPU
  predict,  ///< its times on the profile
  answers,  ///< one answers.toml, against the student's own tasks
};

/// Every field is part of every key.
struct Settings {
  Purpose purpose = Purpose::check;
  std::uint64_t seed = 1;
  std::string only_case;   ///< empty for all
  course::Size only_size;  ///< its n is 0 for the manifest's sizes
  std::string kit_version;
  std::string kit_hash;  ///< tells builds of one version apart
  std::string compiler;
  bool confined = false;

  /// Fills in the kit's version and hash from the running program, and the compiler if a toolchain is given.
  void describe_tools(const build::Toolchain* toolchain);
  [[nodiscard]] course::Sweep sweep() const;
};

struct TaskWork {
  emulated::Submission submission;
  std::string doubt;                  ///< why no file could be taken from the upload, if there may be one
  std::map<Stage, std::string> keys;  ///< of the stages that apply; none if nothing was handed in
};

struct SheetWork {
  const course::Assignment* assignment = nullptr;
  std::optional<std::string> text;
  std::string doubt;
  std::vector<TaskWork> tasks;  ///< those that the answers are graded against
  std::string key;              ///< empty if there is nothing to grade
};

struct Work {
  const course::Course* course = nullptr;
  Settings settings;
  std::optional<model::Profile> profile;  ///< nothing if no time is predicted
  std::vector<TaskWork> tasks;
  std::vector<SheetWork> sheets;
};

/// Makes each student's Work. It reads the course's files once, so any number of threads may then use it.
class Planner {
 public:
  /// The course must outlive it.
  Planner(const course::Course& course, course::Scope scope, Settings settings, std::optional<model::Profile> profile);

  /// Reads `folder`/<assignment>/<file>. `doubts` has the reason for each ID whose file could not be taken.
  [[nodiscard]] Work plan(const std::filesystem::path& folder,
                          const std::map<std::string, std::string>& doubts = {}) const;
  /// Returns the work of someone who handed in nothing.
  [[nodiscard]] Work plan_nothing() const { return plan({}); }

  [[nodiscard]] const Settings& settings() const { return blank_.settings; }

 private:
  [[nodiscard]] TaskWork plan_task(const course::Selected& task, const std::filesystem::path& folder,
                                   const std::map<std::string, std::string>& doubts) const;

  course::Scope scope_;
  Work blank_;
  std::map<std::string, std::map<Stage, std::string>> demands_;  ///< by ID: all of a key but the student's text
};

}  // namespace spanlab::pipeline
