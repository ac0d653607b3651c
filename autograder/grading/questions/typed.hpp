/// @file
/// Reads numbers, rates of growth and names as people type them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::questions {

/// Reads a count: `1,024`, `2^20`, `1 << 20`, `64k`, `about 26 steps`, or a formula in n such as `2 log n - 1`.
std::optional<double> typed_count(std::string_view text, double n);

/// Puts the values of a case's other sizes into a formula for typed_count(): "2mnk" becomes "2(17)n(5)".
std::string with_dimensions_filled_in(std::string_view text, const std::map<std::string, std::uint64_t>& dimensions);

/// Returns "1", "log n", "n", "n log n", "n^2" or "other", for text such as `O(log n)`, `linear` or `3 N lg N`.
std::optional<std::string> typed_growth(std::string_view text);

/// Returns the choice with this spelling, ignoring case and punctuation, or else the only one with all typed words.
std::optional<std::string> typed_choice(std::string_view text, const std::vector<std::string>& choices);

}  // namespace spanlab::questions
