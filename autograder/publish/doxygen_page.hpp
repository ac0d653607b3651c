/// @file
/// Converts GitHub's Markdown to Doxygen's.
///
/// Doxygen reads commands in `\`, `@`, `#`, `%`, `<` and more, even in code spans, and its versions differ in how they
/// are escaped. So text that must arrive unchanged is masked: it passes through as private-use characters, which
/// unmasked() turns back in the finished site. Doxygen is left with paragraphs, lists, tables and C++.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "publish/markdown.hpp"

namespace spanlab::publish {

/// Returns Doxygen's name for the page made from a file: "docs_setup" for docs/setup.md.
std::string page_id(std::string_view path);
/// Returns the site's anchor for the heading that has `anchor` on GitHub.
std::string section_id(std::string_view path, std::string_view anchor);

/// Returns the address in the site of a link's or a picture's target, or nothing if the site lacks it.
using Locator = std::function<std::optional<std::string>(const Target&)>;

/// Returns the first heading as plain text, or else the path.
std::string title_of(const std::string& path, std::string_view markdown);

/// Returns a page with the name page_id(path). README.md becomes the main page.
std::string doxygen_page(const std::string& path, std::string_view markdown, const Locator& locate);

/// Returns the HTML in a form that passes through Doxygen untouched.
std::string masked(std::string_view html);
std::string unmasked(std::string_view output);

std::string escaped_for_html(std::string_view text);

}  // namespace spanlab::publish
