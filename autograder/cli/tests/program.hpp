/// @file
/// Runs the built `spanlab` as a user would, on files that a test writes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "course/course.hpp"
#include "process/child.hpp"
#include "process/files.hpp"
#include "result/result.hpp"

namespace spanlab::cli::testing {

/// The kit's own assignments. Its `solutions` lies beside them, unless this is a students' copy.
const course::Course& kit_course();

/// All tests share it: $SPANLAB_CACHE, else one in the build folder.
std::filesystem::path cache_folder();

process::Exit run_spanlab(const std::vector<std::string>& arguments, const std::filesystem::path& folder);

/// A working folder whose `mine/` holds a student's files.
class Desk {
 public:
  void write(const std::string& task_id, const std::string& text) const;
  /// `check --from mine --gpu off`, and these.
  [[nodiscard]] process::Exit check(std::vector<std::string> arguments) const;
  /// The same with --json.
  [[nodiscard]] result::Result grade(std::vector<std::string> arguments) const;

  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }

 private:
  process::TempFolder folder_;
};

}  // namespace spanlab::cli::testing
