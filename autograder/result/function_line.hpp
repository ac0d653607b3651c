/// @file
/// Finds the line to point at when a finding is about a task as a whole.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace spanlab::result {

/// Returns the last line that looks like the head of the function `name`, or else the first line.
inline std::uint32_t line_of_function(std::string_view source, std::string_view name) {
  const std::string head = std::string(" ").append(name).append("(");
  std::uint32_t found = 1;
  std::uint32_t number = 0;
  for (const std::string_view line : lines_of(source)) {
    ++number;
    if (mentions(before(line, "//"), head)) found = number;
  }
  return found;
}

}  // namespace spanlab::result
