/// @file
/// Writes the zip that an instructor uploads to Gradescope.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "publish/allow_list.hpp"

namespace spanlab::publish {

struct GradescopeSettings {
  std::uint64_t minutes = 0;  ///< the time limit that the assignment has on Gradescope
  std::string sandbox;
  std::optional<std::filesystem::path> micromamba;  ///< is put in the zip, for an image without nvcc
};

/// Writes `out`/autograder.zip and returns its path. Throws InputError if it would replace a file of the user's.
std::filesystem::path write_autograder(const Bundle& handout, const Origin& origin, const GradescopeSettings& settings,
                                       const std::filesystem::path& out);

}  // namespace spanlab::publish
