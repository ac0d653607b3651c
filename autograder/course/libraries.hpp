/// @file
/// The libraries that would do a task's work for it. A task may use one only if its manifest says so.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::course {

/// "cub", "thrust" and "cooperative_groups". Of the last, only scan and reduce are guarded.
std::vector<std::string> guarded_libraries();

/// Which library a header of the toolkit belongs to, if it is guarded and not among the `allowed` libraries or folders.
std::optional<std::string> forbidden_library(std::string_view header, const std::vector<std::string>& allowed);

}  // namespace spanlab::course
