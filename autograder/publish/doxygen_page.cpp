#include "publish/doxygen_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/html.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

using Kind = Piece::Kind;

/// The ASCII character c is masked as U+E000 + c, which in UTF-8 is these two bytes and one for its low six bits.
constexpr std::array<std::string_view, 2> mask_prefixes{"\xEE\x80", "\xEE\x81"};
constexpr int low_bits = 64;
constexpr int continuation = 0x80;

/// Doxygen would act on these characters in prose, although Markdown does not.
constexpr std::string_view command_marks = "\\@#%$<&\"{}~";

std::string identifier(std::string_view text) {
  std::string id;
  for (const char letter : in_small_letters(text)) id += is_alphanumeric(letter) ? letter : '_';
  return id;
}

std::string literal(std::string_view text) { return masked(escaped_for_html(text)); }

bool starts_entity(std::string_view text) {
  const std::string_view name = between(text, "&", ";");
  return !name.empty() && name.size() + 2 <= text.size() &&
         std::ranges::all_of(name.substr(name.starts_with('#') ? 1 : 0), is_alphanumeric);
}

std::string prose(std::string_view text) {
  std::string converted;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with('&') && starts_entity(text)) {
      length = text.find(';') + 1;
      converted += masked(text.substr(0, length));
    } else if (text.starts_with("::")) {
      length = 2;
      converted += masked("::");
    } else if (command_marks.find(text.front()) != std::string_view::npos) {
      converted += literal(text.substr(0, 1));
    } else {
      converted += text.front();
    }
    text.remove_prefix(length);
  }
  return converted;
}

/// Escapes a title. Titles also go into the side panel and the search index, which take no markup.
std::string title_text(std::string_view plain) {
  std::string title;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const bool is_mark = std::string_view("*`[]|>").find(plain[at]) != std::string_view::npos ||
                         (plain[at] == '_' && (at == 0 || !is_alphanumeric(plain[at - 1])));
    title += is_mark ? literal(plain.substr(at, 1)) : prose(plain.substr(at, 1));
  }
  return title;
}

std::string without_indent(std::string_view block, std::size_t indent) {
  std::string text;
  for (const std::string_view line : lines_of(block)) {
    text.append(line.substr(std::min({indent, line.find_first_not_of(' '), line.size()}))).append("\n");
  }
  return text;
}

std::string code_block(const Piece& block) {
  const std::string_view closing = block.source.substr(block.source.rfind('\n') + 1);
  const std::size_t indent = std::min(closing.find_first_not_of(' '), closing.size());
  const std::string code = without_indent(block.body, indent);
  const bool is_cpp = block.detail == "cpp" || block.detail == "cuda" || block.detail == "c++";
  if (is_cpp && indent == 0 && !mentions(code, "endcode")) return "\\code{.cpp}\n" + code + "\\endcode";
  return masked("<span class=\"block\"><code>" + escaped_for_html(code) + "</code></span>");
}

class Converter {
 public:
  Converter(const std::string& path, std::string_view markdown, const Locator& locate)
      : path_(&path), locate_(&locate), anchors_(anchors_of(markdown)) {}

  std::string convert(std::string_view markdown) {
    std::string page;
    for (const Piece& piece : pieces_of(markdown)) {
      const bool in_table = trimmed(std::string_view(page).substr(page.rfind('\n') + 1)).starts_with('|');
      page += convert(piece, in_table);
    }
    return page;
  }

 private:
  std::string convert(const Piece& piece, bool in_table) {
    // A cell writes `\|` for a bar, in code and formulas too.
    const std::string body = in_table ? with_replaced(piece.body, {{"\\|", "|"}}) : std::string(piece.body);
    switch (piece.kind) {
      case Kind::heading: return heading(piece);
      case Kind::code: return masked("<code>" + escaped_for_html(body) + "</code>");
      case Kind::code_block: return code_block(piece);
      case Kind::formula: return literal("\\(" + body + "\\)");
      case Kind::display_formula: return literal("\\[" + body + "\\]");
      case Kind::link:
      case Kind::image: return link(piece);
      case Kind::tag: return piece.source.starts_with("<!--") ? "" : masked(piece.source);
      case Kind::escape: return literal(body);
      case Kind::text: break;
    }
    return prose(piece.body);
  }

  std::string heading(const Piece& piece) {
    constexpr auto commands = std::to_array<std::string_view>({"section", "subsection", "subsubsection", "paragraph"});
    const std::string id = section_id(*path_, anchors_.at(headings_));
    std::string anchor = masked(fmt::format("<a id=\"{}\"></a>", id));
    if (headings_++ == 0) return anchor;  // it is the page's title
    // As sections, the main page's headings would crowd the top of the side panel.
    if (page_id(*path_) == "index") {
      return fmt::format("<h{0}>{1}{2}</h{0}>", std::max<std::size_t>(piece.detail.size(), 2) - 1, anchor,
                         convert(piece.body));
    }
    // Doxygen lets no level be skipped.
    depth_ = std::min({std::max<std::size_t>(piece.detail.size(), 2) - 1, depth_ + 1, commands.size()});
    return fmt::format("\\{} {} {}", commands[depth_ - 1], id, title_text(plain_text(piece.body)));
  }

  std::string link(const Piece& piece) {
    const Target target = resolve(*path_, piece.detail);
    const std::optional<std::string> address = target.external ? std::string(piece.detail) : (*locate_)(target);
    std::string label = piece.body == piece.detail ? literal(piece.body) : convert(piece.body);
    if (!address) return label;
    if (piece.kind == Kind::image) {
      return masked(fmt::format(R"(<img class="figure" src="{}" alt="{}">)", escaped_for_html(*address),
                                escaped_for_html(plain_text(piece.body))));
    }
    return masked(fmt::format("<a href=\"{}\">", escaped_for_html(*address))) + label + masked("</a>");
  }

  const std::string* path_;
  const Locator* locate_;
  std::vector<std::string> anchors_;
  std::size_t headings_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

std::string page_id(std::string_view path) {
  if (path == "README.md") return "index";
  if (path.ends_with("/README.md")) return identifier(path.substr(0, path.rfind('/')));
  return identifier(path.ends_with(".md") ? path.substr(0, path.rfind('.')) : path);
}

std::string section_id(std::string_view path, std::string_view anchor) {
  return page_id(path) + "__" + identifier(anchor);
}

std::string title_of(const std::string& path, std::string_view markdown) {
  const std::vector<Piece> pieces = pieces_of(markdown);
  const auto heading = std::ranges::find(pieces, Kind::heading, &Piece::kind);
  return heading == pieces.end() ? path : plain_text(heading->body);
}

std::string doxygen_page(const std::string& path, std::string_view markdown, const Locator& locate) {
  const std::string id = page_id(path);
  return fmt::format("# {} {{#{}}}\n\n{}\n", title_text(title_of(path, markdown)), id == "index" ? "mainpage" : id,
                     Converter(path, markdown, locate).convert(markdown));
}

std::string masked(std::string_view html) {
  std::string text;
  for (const char letter : html) {
    const int code = static_cast<unsigned char>(letter);
    if (code >= continuation) {
      text += letter;
    } else {
      text.append(mask_prefixes.at(code / low_bits)).push_back(static_cast<char>(continuation + code % low_bits));
    }
  }
  return text;
}

std::string unmasked(std::string_view output) {
  std::string text;
  while (!output.empty()) {
    const auto* prefix = std::ranges::find(mask_prefixes, output.substr(0, 2));
    if (prefix != mask_prefixes.end() && output.size() > 2) {
      text += static_cast<char>((prefix - mask_prefixes.begin()) * low_bits +
                                static_cast<unsigned char>(output[2]) % low_bits);
      output.remove_prefix(3);
    } else {
      text += output.front();
      output.remove_prefix(1);
    }
  }
  return text;
}

std::string escaped_for_html(std::string_view text) { return report::Html(text).markup(); }

}  // namespace spanlab::publish
