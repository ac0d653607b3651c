/// @file
/// Reads the right and wrong submissions under solutions/<assignment>/variants. docs/new_assignment.md has their form.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "course/assignment.hpp"

namespace spanlab::cli::testing {

struct Variant {
  std::string task_id;
  std::vector<std::string> expected;  ///< `passed`, `needs_review`, or kinds of error, of which any will do
  std::string says;                   ///< part of that finding's message or advice
  std::string text;                   ///< the whole submission
  std::uint32_t fault_line = 0;       ///< the line marked FAULT, or 0
};

/// Returns the files in `solutions`/<assignment>/variants, sorted.
std::vector<std::filesystem::path> variant_files(const course::Assignment& assignment,
                                                 const std::filesystem::path& solutions);

/// Reads a reference, a whole variant (.cuh) or an edit of either (.edit). Throws std::runtime_error.
Variant read_variant(const std::filesystem::path& file);

}  // namespace spanlab::cli::testing
