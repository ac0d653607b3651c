/// @file
/// Names the headings of a Markdown page, for tests of links.
#pragma once

#include <cctype>
#include <map>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace spanlab::cli::testing {

/// Returns the anchor that GitHub gives each heading, in order.
inline std::vector<std::string> anchors_of(std::string_view markdown) {
  std::vector<std::string> anchors;
  std::map<std::string, int> uses;
  bool in_code = false;
  for (const std::string_view line : lines_of(markdown)) {
    if (line.starts_with("```")) in_code = !in_code;
    if (in_code || !line.starts_with('#')) continue;
    std::string anchor = with_replaced(in_small_letters(after(line, " ")), {{" ", "-"}});
    std::erase_if(anchor, [](unsigned char it) { return std::isalnum(it) == 0 && it != '-' && it != '_'; });
    const int earlier = uses[anchor]++;
    anchors.push_back(earlier == 0 ? anchor : anchor + "-" + std::to_string(earlier));
  }
  return anchors;
}

}  // namespace spanlab::cli::testing
