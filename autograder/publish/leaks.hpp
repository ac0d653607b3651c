/// @file
/// Finds answers in files that are about to reach students.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "publish/bundle.hpp"

namespace spanlab::publish {

/// Says why a task's file is more than a skeleton, if it is. With `starter_code` it need only call not_attempted().
std::optional<std::string> work_in_skeleton(std::string_view text, bool starter_code);

/// Returns a sentence for each file that repeats a passage of a reference, `solutions`/<assignment>/<task>.cuh. It
/// finds a passage at any indentation, and in a comment or a JSON string too.
std::vector<std::string> quoted_references(const Bundle& bundle, const std::filesystem::path& solutions);

}  // namespace spanlab::publish
