/// @file
/// Provides the course in scripts/tests/released, whose two tasks, `tiny/first` and `tiny/second`, double n numbers.
#pragma once

#include "run/build/kit.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::gradebook::testing {

inline std::string edited(std::string_view text, std::string_view from, std::string_view to) {
  return std::string(text).replace(text.find(from), from.size(), to);
}

inline const std::filesystem::path released = build::find_kit().share() / "source/scripts/tests/released";
inline const std::string tiny_manifest =
    edited(read_file(released / "course/assignments/tiny/assignment.toml"), "[12, 20]", "[12]");

/// Returns a task's file, whose kernel stores `value` and whose host code does `first` before it launches.
inline std::string tiny_task(const std::string& name, std::string_view value = "2 * in[i]",
                             const std::string& first = "") {
  return with_replaced(read_file(released / "class/right/tiny" / (name + ".cuh")),
                       {{"2 * in[i]", value}, {"  store<<<", first + "\n  store<<<"}});
}

/// Writes the course, with a defect added to its grading: it aborts at an output of 13.
inline void write_tiny_course(const std::filesystem::path& course, std::string_view manifest = tiny_manifest) {
  const std::filesystem::path original = released / "course/assignments/tiny";
  for (const char* file : {"first.cuh", "second.cuh", "grading/driver.cuh"})
    write_file(course / "assignments/tiny" / file, read_file(original / file));
  write_file(course / "assignments/tiny/assignment.toml", manifest);
  write_file(course / "assignments/tiny/grading/grading.cpp",
             edited(read_file(original / "grading/grading.cpp"), "const Mismatch&) const override {",
                    "const Mismatch& at) const override {\n    if (at.actual[0] == std::byte(13)) __builtin_abort();"));
}

}  // namespace spanlab::gradebook::testing
