/// @file
/// What is being debugged: one case of a task, or a whole program.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "debug/symbols.hpp"
#include "debug/value_text.hpp"
#include "run/emulated/cases.hpp"
#include "run/emulated/recorded_task.hpp"
#include "run/emulated/whole_program.hpp"
#include "support/errors.hpp"

namespace spanlab::debug {

/// The arguments of `launch`. docs/debugger.md says what each means.
struct LaunchRequest {
  std::string program;
  std::string task;
  std::string from;
  std::string case_name;
  std::string course;
  std::vector<std::string> files;
  std::vector<std::string> arguments;
  std::vector<std::string> nvcc_flags;
  std::uint64_t seed = 1;
  /// Far below that of `run`, since the first stop comes only when a program has ended or has been ended.
  std::uint64_t step_limit = std::uint64_t{1} << 24;
};

using Teller = std::function<void(const std::string&)>;

/// The sources did not compile.
struct BuildFailure : InputError {
  BuildFailure(const std::string& what, std::vector<result::Finding> all)
      : InputError(what), findings(std::move(all)) {}
  std::vector<result::Finding> findings;
};

class Target {
 public:
  /// Builds it, and tells the user of each slow step. Throws InputError.
  Target(LaunchRequest request, const Teller& tell);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;

  /// Throws InputError for a task that is still the skeleton.
  [[nodiscard]] emulated::RecordedRun record(const replay::Selection& selection) const;

  /// Returns the task's id, or the name of the program's first file.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Returns the file for findings that name no line.
  [[nodiscard]] std::string file() const { return task_ ? task_->submission().file.string() : name_; }
  [[nodiscard]] Notation notation() const { return {case_.spec.op, task_ ? emulated::size_of(case_.spec) : 0}; }
  [[nodiscard]] Symbols& symbols() { return *symbols_; }
  /// Returns the line that a finding names, in the user's own file.
  SourceLine line_of(const result::Location& location);
  /// Returns the address of the first wrong element of a case's outputs.
  [[nodiscard]] std::optional<emulator::Address> wrong_element(const emulated::RecordedRun& run) const;

 private:
  void build_task(const LaunchRequest& request, const Teller& tell);
  void build_program(const LaunchRequest& request, const Teller& tell);
  void read_symbols(const build::EmulatedBuild& build, Symbols::Originals originals);

  std::string name_;
  build::Builder builder_;
  std::optional<course::Course> course_;
  std::optional<emulated::RecordableTask> task_;
  grading::Case case_;
  std::optional<emulated::RecordableProgram> program_;
  std::optional<Symbols> symbols_;
};

}  // namespace spanlab::debug
