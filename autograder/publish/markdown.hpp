/// @file
/// Parses enough of GitHub's Markdown to mend links, and to leave code and formulas unchanged.
#pragma once

#include <cctype>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::publish {

struct Piece {
  enum class Kind : std::uint8_t {
    text,  ///< with the marks of lists, tables, quotations and emphasis
    heading,
    code,
    code_block,
    formula,
    display_formula,
    link,
    image,
    tag,  ///< HTML, or a comment
    escape
  };
  Kind kind = Kind::text;
  std::string_view source;  ///< all of it. The pieces' sources, joined, are the document
  std::string_view body;    ///< without its marks
  std::string_view detail;  ///< a link's target, a block's language, or a heading's `#`s
};

/// Returns pieces that point into `markdown`. The body of a heading or a link is itself Markdown.
std::vector<Piece> pieces_of(std::string_view markdown);

std::string plain_text(std::string_view markdown);

/// Returns the anchor that GitHub gives each heading, in order.
std::vector<std::string> anchors_of(std::string_view markdown);

struct Target {
  bool external = false;
  std::string path;  ///< from the root, with no `/` at its end
  std::string anchor;
};

/// Finds where a link leads from the page at `page_path`.
Target resolve(const std::string& page_path, std::string_view link);

/// Replaces each link or picture whose target is not `present` with its text.
std::string without_dead_links(const std::string& page_path, std::string_view markdown,
                               const std::function<bool(const Target&)>& present);

inline bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

}  // namespace spanlab::publish
