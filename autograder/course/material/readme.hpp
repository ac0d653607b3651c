/// @file
/// Writes the parts of an assignment's README.md that come from its manifest and from `check`. docs/verify.md lists
/// them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "course/assignment.hpp"
#include "course/material/variant.hpp"

namespace spanlab::material {

/// Starts the last line of a sample, which holds a hash of the files that it was made from.
constexpr std::string_view stamp_opening = "<!-- made from ";

/// A part that shows what `check` prints for one of the solutions.
struct Sample {
  std::filesystem::path file;
  std::vector<std::string> arguments;
};

/// Makes each generated part anew. `solutions` is the assignment's own folder there. Throws InputError.
std::string fresh_readme(const std::string& readme, const course::Assignment& assignment,
                         const std::filesystem::path& solutions, const std::function<std::string(const Sample&)>& run);

struct PublishedReadme {
  std::string text;
  std::vector<std::string> warnings;  ///< one for each part that is empty or may be out of date
};

/// Makes the parts anew that need no run. With `leaves_out_questions`, prose that names answers.toml is left out too.
PublishedReadme readme_to_publish(const std::string& readme, const course::Assignment& assignment,
                                  const std::filesystem::path& solutions, bool leaves_out_questions);

}  // namespace spanlab::material
