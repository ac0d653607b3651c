/// @file
/// Help with a mistyped name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spanlab::course {

/// A sentence: "Did you mean `x`?" for the known name that is nearest, or else one that lists some of them.
/// A name `a/b` is also found by its last part.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

}  // namespace spanlab::course
