/// @file
/// Finds and runs the packages that make the site. Each function throws std::runtime_error, saying what to install, if
/// its package is missing.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "publish/bundle.hpp"

namespace spanlab::publish {

/// Runs `sphinx-build`, `pandoc` or `doxygen` in a folder. Returns what it printed, and throws if it fails.
std::string run_tool(const std::string& program, std::vector<std::string> arguments,
                     const std::filesystem::path& folder);

/// Adds katex.min.js, katex.min.css and their fonts, with `prefix` before each name.
void add_katex(Bundle& bundle, const std::string& prefix);

}  // namespace spanlab::publish
