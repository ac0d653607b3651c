/// @file
/// Reads the right and wrong submissions under solutions/<assignment>/variants. docs/verify.md has their form.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace spanlab::material {

struct Variant {
  std::string task_id;
  std::vector<std::string> expected;  ///< `passed`, or kinds of error, of which any will do
  std::string says;                   ///< part of that finding's message or advice
  std::optional<double> score;        ///< the points that it must earn, if it says
  std::string text;                   ///< the whole submission
  std::uint32_t fault_line = 0;       ///< the line marked FAULT, or 0

  [[nodiscard]] bool is_right() const { return expected.front() == "passed"; }
};

/// Returns the files in variants/ of one assignment's solutions, sorted.
std::vector<std::filesystem::path> variant_files(const std::filesystem::path& solutions);

/// Reads a reference, a whole variant (.cuh) or an edit of either (.edit). Throws InputError.
Variant read_variant(const std::filesystem::path& file);

}  // namespace spanlab::material
