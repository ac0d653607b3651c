/// @file
/// Help with a mistyped name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spanlab {

/// Returns "Did you mean `x`?" for the nearest known name, or else a sentence that lists some of the names. A name
/// `a/b` is also found by its last part.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

}  // namespace spanlab
