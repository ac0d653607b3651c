/// @file
/// Runs a student's task on the GPU, verifies its outputs, and records what went wrong.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "run/gpu/fresh_inputs.hpp"
#include "run/gpu/harness_process.hpp"
#include "run/gpu/inputs.hpp"
#include "run/gpu/timings.hpp"

namespace spanlab::gpu {

/// No method throws because of what the student's process does. After its first error, the task is not run again.
class StudentProcess {
 public:
  StudentProcess(std::string id, const std::filesystem::path& program, const grading::Grading& grading,
                 process::Seconds patience, const process::Sandbox& sandbox);

  void await_start();

  /// Returns false after an error, or if the times at smaller sizes show that one call would take too long.
  [[nodiscard]] bool will_run(const course::BenchPoint& point, const Input& input) const;
  /// Loads the input ahead of run(). Different students may do so on different threads.
  void preload(const course::BenchPoint& point, const Input& input);
  /// Runs the point and, for a bench, adds its row. `fresh` is needed to check a time that earns points.
  void run(const course::BenchPoint& point, const Input& input, FreshInputs* fresh);

  TaskTimings& timings() { return timings_; }

 private:
  struct LastTime {
    std::uint64_t effort = 0;
    double microseconds = 0;
  };

  [[nodiscard]] bool is_too_slow(const course::BenchPoint& point, const Input& input) const;
  void run_loaded(const course::BenchPoint& point, const Input& input, FreshInputs* fresh);
  /// The task's process could misreport its time or reuse an old answer. These two check that, and record a mismatch.
  bool clock_agrees(const course::BenchPoint& point, const Input& input, const Reply& timed);
  bool fresh_input_agrees(const course::BenchPoint& point, FreshInputs& fresh, const Reply& timed);
  void reject_time(const course::BenchPoint& point, const std::string& why);
  /// Returns whether the reply is `done`, and records the failure if it is not.
  bool accept(const Reply& reply, const course::BenchPoint& point, const Input& input);
  void report_wrong_result(const course::BenchPoint& point, const Input& input, const std::string& advice);
  void report_end(const HarnessEnded& ended, const course::BenchPoint& point);
  void fail(const course::BenchPoint& point, result::Finding finding);
  void leave_untimed(const course::BenchPoint& point, const std::string& why);

  std::string id_;
  const grading::Grading& grading_;
  process::Seconds patience_;
  std::optional<HarnessProcess> harness_;       ///< empty after an error
  std::map<std::string, LastTime> last_times_;  ///< the latest measurement of each series
  TaskTimings timings_;
};

}  // namespace spanlab::gpu
