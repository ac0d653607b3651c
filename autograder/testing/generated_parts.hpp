/// @file
/// Rewrites the parts of a Markdown page that stand between `<!-- generated: REQUEST -->` and `<!-- end -->`.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace spanlab::cli::testing {

constexpr std::string_view part_opening = "<!-- generated: ";
constexpr std::string_view part_closing = "<!-- end -->";

/// Replaces each part with what `generate` makes of its request. Throws std::runtime_error.
template <class Generate>
std::string with_fresh_parts(const std::string& page, Generate generate) {
  std::string fresh;
  std::size_t done = 0;
  for (std::size_t mark = 0; (mark = page.find(part_opening, done)) != std::string::npos;) {
    const std::size_t request = mark + part_opening.size();
    const std::size_t body = page.find('\n', request) + 1;
    const std::size_t end = page.find(part_closing, request);
    if (end == std::string::npos || end > page.find(part_opening, request)) {
      throw std::runtime_error(fmt::format("each generated part of a page must close with {}", part_closing));
    }
    // Markdown needs an empty line between a table and what surrounds it.
    fresh += fmt::format("{}\n{}\n", page.substr(done, body - done),
                         generate(page.substr(request, page.find(" -->", request) - request)));
    done = end;
  }
  return fresh + page.substr(done);
}

}  // namespace spanlab::cli::testing
