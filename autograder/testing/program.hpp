/// @file
/// Runs the built `spanlab` as a user would, on files that a test writes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "course/course.hpp"
#include "result/result.hpp"
#include "run/build/builder.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"

namespace spanlab::cli::testing {

/// Returns the kit's own course. Its folder holds `solutions` too, unless this is a students' copy.
const course::Course& kit_course();

/// Returns the cache that all tests share: $SPANLAB_CACHE, or else one in the build folder.
std::filesystem::path cache_folder();

/// Returns a builder that uses that cache.
build::Builder caching_builder();

process::Exit run_spanlab(const std::vector<std::string>& arguments, const std::filesystem::path& folder);

/// Provides a temporary working folder, whose `mine/` holds a student's files.
class Desk {
 public:
  void write(const std::string& task_id, const std::string& text) const;
  /// Runs `check --from mine --gpu off` with these further arguments.
  [[nodiscard]] process::Exit check(std::vector<std::string> arguments) const;
  /// Does the same with --json, and with no predictions.
  [[nodiscard]] result::Result grade(std::vector<std::string> arguments) const;

  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }

 private:
  TempFolder folder_;
};

}  // namespace spanlab::cli::testing
