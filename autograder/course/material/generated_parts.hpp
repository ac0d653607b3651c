/// @file
/// Rewrites the parts of a Markdown page that stand between `<!-- generated: REQUEST -->` and `<!-- end -->`.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace spanlab::material {

constexpr std::string_view part_opening = "<!-- generated: ";
constexpr std::string_view part_closing = "<!-- end -->";

/// Replaces each part with `generate(request, body)`. The body is what it holds now, without the empty lines around it.
/// Throws InputError if a part is not closed.
template <class Generate>
std::string with_parts_replaced(const std::string& page, Generate generate) {
  std::string fresh;
  std::size_t done = 0;
  for (std::size_t mark = 0; (mark = page.find(part_opening, done)) != std::string::npos;) {
    const std::size_t line_end = page.find('\n', mark);
    const std::size_t end = page.find(part_closing, mark);
    const std::string request(trimmed(between(std::string_view(page).substr(mark, line_end - mark), ":", "-->")));
    if (end == std::string::npos || end < line_end || end > page.find(part_opening, mark + 1)) {
      throw InputError(fmt::format("the part `{}` must close with {} on a line of its own", request, part_closing));
    }
    const std::string_view body = trimmed(std::string_view(page).substr(line_end, end - line_end));
    // Markdown needs an empty line between a table and what surrounds it.
    fresh += fmt::format("{}\n\n{}\n", page.substr(done, line_end - done),
                         generate(request, body.empty() ? "" : std::string(body) + "\n"));
    done = end;
  }
  return fresh + page.substr(done);
}

/// Replaces each part with `generate(request)`.
template <class Generate>
std::string with_fresh_parts(const std::string& page, Generate generate) {
  return with_parts_replaced(page, [&](const std::string& request, const std::string&) { return generate(request); });
}

}  // namespace spanlab::material
