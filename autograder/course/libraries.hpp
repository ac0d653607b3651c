/// @file
/// The libraries that would do a task's work for it. A task may use one only if its manifest says so.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::course {

/// Returns the libraries that need permission. In cooperative_groups, only scan and reduce need it.
std::vector<std::string> guarded_libraries();

/// Returns the library that a toolkit header belongs to, if it needs permission and `allowed` does not give it.
std::optional<std::string> forbidden_library(std::string_view header, const std::vector<std::string>& allowed);

}  // namespace spanlab::course
