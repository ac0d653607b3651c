#include "publish/markdown.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <map>
#include <optional>

#include "support/text.hpp"

namespace spanlab::publish {
namespace {

using Kind = Piece::Kind;
using Found = std::optional<Piece>;
constexpr std::size_t nowhere = std::string_view::npos;

std::string_view run_of(std::string_view text, char mark) { return text.substr(0, text.find_first_not_of(mark)); }

/// Returns what lies between `open`, with which `text` must start, and the next `close`.
Found enclosed(Kind kind, std::string_view text, std::string_view open, std::string_view close) {
  if (!text.starts_with(open)) return {};
  const std::size_t end = text.find(close, open.size());
  if (end == nowhere) return {};
  return Piece{kind, text.substr(0, end + close.size()), text.substr(open.size(), end - open.size())};
}

Found fenced_block(std::string_view text) {
  const std::string_view fence = run_of(text, text.front());
  const std::string_view first_line = before(text, "\n");
  const std::string_view language = trimmed(first_line.substr(fence.size()));
  if (fence.size() < 3 || mentions(language, "`") || first_line.size() == text.size()) return {};
  const std::size_t start = first_line.size() + 1;
  std::size_t end = start;
  while (end < text.size() && !trimmed(text.substr(end)).starts_with(fence)) {
    end = std::min(text.find('\n', end), text.size() - 1) + 1;
  }
  return Piece{language == "math" ? Kind::display_formula : Kind::code_block, text.substr(0, text.find('\n', end)),
               text.substr(start, end - start), language};
}

Found heading(std::string_view text) {
  const std::string_view line = before(text, "\n");
  const std::string_view marks = run_of(line, '#');
  if (!line.substr(marks.size()).starts_with(' ')) return {};
  return Piece{Kind::heading, line, trimmed(line.substr(marks.size())), marks};
}

Found code_span(std::string_view text) {
  const std::string_view marks = run_of(text, '`');
  Found span = enclosed(Kind::code, before(text, "\n\n"), marks, marks);
  if (!span) return Piece{Kind::text, marks, marks};
  if (span->body.size() > 2 && span->body.starts_with(' ') && span->body.ends_with(' ')) {
    span->body = span->body.substr(1, span->body.size() - 2);
  }
  return span;
}

/// Reads a formula. "$5 or $6" is none: a formula has no space next to its dollars, and no digit after them.
Found formula(std::string_view text) {
  if (text.starts_with("$$")) return enclosed(Kind::display_formula, text, "$$", "$$");
  const std::string_view line = before(text, "\n");
  if (Found quoted = enclosed(Kind::formula, line, "$`", "`$")) return quoted;
  Found found = enclosed(Kind::formula, line, "$", "$");
  if (!found || trimmed(found->body) != found->body) return {};
  return line.substr(found->source.size()).find_first_of("0123456789") == 0 ? Found{} : found;
}

/// Returns the position at which the bracket that `text` starts with is closed.
std::size_t closing(std::string_view text, char close) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '`') {
      at += code_span(text.substr(at))->source.size() - 1;
    } else if (text[at] == text.front()) {
      ++depth;
    } else if (text[at] == close && --depth == 0) {
      return at;
    }
  }
  return nowhere;
}

Found link(std::string_view text) {
  const std::size_t start = text.starts_with("![") ? 1 : 0;
  const std::string_view rest = before(text, "\n\n").substr(start);
  const std::size_t label_end = rest.starts_with('[') ? closing(rest, ']') : nowhere;
  if (label_end == nowhere || !rest.substr(label_end).starts_with("](")) return {};
  const std::size_t target_end = closing(rest.substr(label_end + 1), ')');
  if (target_end == nowhere) return {};
  const std::string_view target = rest.substr(label_end + 2, target_end - 1);
  return Piece{start == 1 ? Kind::image : Kind::link, text.substr(0, start + label_end + target_end + 2),
               rest.substr(1, label_end - 1),
               target.starts_with('<') ? between(target, "<", ">") : before(target, " ")};
}

Found tag(std::string_view text) {
  if (text.starts_with("<!--")) return enclosed(Kind::tag, text, "<!--", "-->");
  Found found = enclosed(Kind::tag, before(text, "\n"), "<", ">");
  if (!found) return {};
  if (found->body.starts_with("https://") || found->body.starts_with("http://")) {
    return Piece{Kind::link, found->source, found->body, found->body};
  }
  constexpr auto known = std::to_array<std::string_view>({"br", "sub", "sup", "kbd", "b", "i", "details", "summary"});
  std::string_view name = found->body.substr(found->body.starts_with('/') ? 1 : 0);
  name = name.substr(0, name.find_first_of(" /"));
  return std::ranges::count(known, name) > 0 ? found : Found{};
}

Found special_piece(std::string_view text, bool starts_line) {
  if (starts_line && (text.starts_with("```") || text.starts_with("~~~"))) {
    if (Found block = fenced_block(text)) return block;
  }
  switch (text.front()) {
    case '#': return starts_line ? heading(text) : Found{};
    case '`': return code_span(text);
    case '$': return formula(text);
    case '!':
    case '[': return link(text);
    case '<': return tag(text);
    case '\\':
      if (text.size() < 2 || std::ispunct(static_cast<unsigned char>(text[1])) == 0) return {};
      return Piece{Kind::escape, text.substr(0, 2), text.substr(1, 1)};
    default: return {};
  }
}

std::string anchor_for(std::string_view title) {
  std::string anchor;
  for (const char letter : in_small_letters(plain_text(title))) {
    if (letter == ' ') anchor += '-';
    if (is_alphanumeric(letter) || letter == '-' || letter == '_') anchor += letter;
  }
  return anchor;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string digits(text.substr(at + 1, 2));
    if (text[at] == '%' && digits.size() == 2 && digits.find_first_not_of("0123456789abcdefABCDEF") == nowhere) {
      decoded += static_cast<char>(std::stoi(digits, nullptr, 16));
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

}  // namespace

std::vector<Piece> pieces_of(std::string_view markdown) {
  std::vector<Piece> pieces;
  std::size_t text_start = 0;
  const auto end_text = [&](std::size_t end) {
    const std::string_view text = markdown.substr(text_start, end - text_start);
    if (!text.empty()) pieces.push_back({Kind::text, text, text});
  };
  bool starts_line = true;
  for (std::size_t at = 0; at < markdown.size();) {
    if (const Found piece = special_piece(markdown.substr(at), starts_line)) {
      end_text(at);
      pieces.push_back(*piece);
      text_start = at += piece->source.size();
      starts_line = false;
    } else {
      starts_line = markdown[at] == '\n' || (starts_line && markdown[at] == ' ');
      ++at;
    }
  }
  end_text(markdown.size());
  return pieces;
}

std::string plain_text(std::string_view markdown) {
  std::string text;
  for (const Piece& piece : pieces_of(markdown)) {
    if (piece.kind == Kind::link || piece.kind == Kind::heading) {
      text += plain_text(piece.body);
    } else if (piece.kind == Kind::text) {
      std::ranges::remove_copy(piece.body, std::back_inserter(text), '*');
    } else if (piece.kind != Kind::tag) {
      text += piece.body;
    }
  }
  return text;
}

std::vector<std::string> anchors_of(std::string_view markdown) {
  std::vector<std::string> anchors;
  std::map<std::string, int> uses;
  for (const Piece& piece : pieces_of(markdown)) {
    if (piece.kind != Kind::heading) continue;
    const std::string anchor = anchor_for(piece.body);
    const int earlier = uses[anchor]++;
    anchors.push_back(earlier == 0 ? anchor : anchor + "-" + std::to_string(earlier));
  }
  return anchors;
}

Target resolve(const std::string& page_path, std::string_view link) {
  const std::string_view file = before(link, "#");
  if (mentions(file, ":")) return {.external = true};
  Target target{.path = page_path, .anchor = std::string(after(link, "#"))};
  if (file.empty()) return target;
  const std::filesystem::path folder = std::filesystem::path(page_path).parent_path();
  target.path = (folder / percent_decoded(file)).lexically_normal().relative_path();
  if (target.path.ends_with('/')) target.path.pop_back();
  return target;
}

std::string without_dead_links(const std::string& page_path, std::string_view markdown,
                               const std::function<bool(const Target&)>& present) {
  std::string page;
  for (const Piece& piece : pieces_of(markdown)) {
    if (piece.kind == Kind::heading && !piece.body.empty()) {
      page.append(piece.detail).append(" ").append(without_dead_links(page_path, piece.body, present));
    } else if (piece.kind == Kind::link || piece.kind == Kind::image) {
      const Target target = resolve(page_path, piece.detail);
      page += target.external || present(target) ? piece.source : piece.body;
    } else {
      page += piece.source;
    }
  }
  return page;
}

}  // namespace spanlab::publish
