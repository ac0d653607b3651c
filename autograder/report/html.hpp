/// @file
/// The pieces of an HTML page. Text becomes markup only by being escaped, so a student's text stays text.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/text.hpp"

namespace spanlab::report {

/// Holds well-formed markup. A string converts to it as text: it is escaped, and invalid UTF-8 is replaced.
class Html {
 public:
  Html() = default;
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}

  /// Wraps markup without escaping it. Use it only for markup that the kit wrote itself.
  static Html trusted(std::string markup);

  [[nodiscard]] const std::string& markup() const { return markup_; }
  [[nodiscard]] bool empty() const { return markup_.empty(); }

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html left, const Html& right) { return std::move(left += right); }

 private:
  std::string markup_;
};

/// Lists names and values. The values are escaped, and an attribute with an empty value is left out.
using Attributes = std::initializer_list<std::pair<std::string_view, std::string_view>>;

Html element(std::string_view tag, const Html& content);
Html element(std::string_view tag, Attributes attributes, const Html& content);

/// Returns text in which each pair of backticks marks code.
Html prose(std::string_view text);

/// Returns a link to a file by its path from the page's folder. No path can name another scheme or host.
Html link_to_file(std::string_view relative_path, const Html& content, std::string_view anchor = {});

/// Embeds an untrusted SVG document as an image, so that a browser runs none of its scripts and loads nothing for it.
Html svg_image(std::string_view svg, std::string_view description);

/// Returns a word or two on a coloured background, such as a status.
Html badge(Tone tone, std::string_view text);

/// Returns a large figure above its label. Put a few side by side in a `div` of class "tiles".
Html tile(std::string_view figure, std::string_view label);

/// Returns a table whose first row holds the headings. `alignment` has an `l` or an `r` for each column, or a `w` for
/// prose that may wrap. A table that is wider than the screen scrolls by itself.
Html html_table(const std::vector<std::vector<Html>>& rows, std::string_view alignment);

/// Returns the same table, whose headings must be plain text. On a narrow screen each row becomes a few lines, with its
/// headings beside the cells, so that nothing lies off to the side.
Html folding_table(const std::vector<std::vector<Html>>& rows, std::string_view alignment);

/// Returns a whole document with the kit's stylesheet. It can load nothing, and runs no script unless one is given.
std::string html_page(std::string_view title, const Html& body, std::string_view trusted_script = {});

}  // namespace spanlab::report
