#include "publish/links.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "support/text.hpp"

namespace spanlab::publish {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// Returns the length of the code, formula or escape that `text` starts with, or else 1.
std::size_t verbatim_length(std::string_view text) {
  if (text.starts_with('\\')) return 2;
  if (!text.starts_with('`') && !text.starts_with('$') && !text.starts_with("~~~")) return 1;
  const std::string_view marks = text.substr(0, text.find_first_not_of(text.front()));
  const std::size_t end = text.find(marks, marks.size());
  if (end == nowhere) return marks.size();
  const std::string_view inside = text.substr(marks.size(), end - marks.size());
  // Only a fenced block holds empty lines, and "$5 or $6" is no formula.
  if ((marks.size() < 3 && mentions(inside, "\n\n")) || (marks == "$" && trimmed(inside) != inside))
    return marks.size();
  return end + marks.size();
}

/// Returns the position at which the bracket that `text` starts with is closed.
std::size_t closing(std::string_view text, char close) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); at += verbatim_length(text.substr(at))) {
    if (text[at] == text.front()) ++depth;
    if (text[at] == close && --depth == 0) return at;
  }
  return nowhere;
}

std::optional<Link> link_at(const std::string& page_path, std::string_view text) {
  const std::size_t start = text.starts_with("![") ? 1 : 0;
  if (text[start] != '[') return {};
  const std::string_view rest = before(text, "\n\n").substr(start);
  const std::size_t label_end = closing(rest, ']');
  if (label_end == nowhere || !rest.substr(label_end).starts_with("](")) return {};
  const std::size_t length = closing(rest.substr(label_end + 1), ')');
  if (length == nowhere) return {};
  const std::string_view address = rest.substr(label_end + 2, length - 1);
  return Link{text.substr(0, start + label_end + length + 2), rest.substr(1, label_end - 1),
              resolve(page_path, address.starts_with('<') ? between(address, "<", ">") : before(address, " "))};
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

Target resolve(const std::string& page_path, std::string_view address) {
  const std::string_view file = before(address, "#");
  if (mentions(file, ":")) return {.external = true};
  Target target{.path = page_path, .anchor = std::string(after(address, "#"))};
  if (file.empty()) return target;
  const std::filesystem::path folder = std::filesystem::path(page_path).parent_path();
  target.path = (folder / percent_decoded(file)).lexically_normal().relative_path();
  if (target.path.ends_with('/')) target.path.pop_back();
  return target;
}

std::string Link::leading_to(std::string_view address) const {
  return fmt::format("{}[{}]({})", is_picture() ? "!" : "", label, address);
}

std::string with_links_rewritten(const std::string& page_path, std::string_view markdown,
                                 const std::function<std::string(const Link&)>& rewrite) {
  std::string page;
  while (!markdown.empty()) {
    const std::optional<Link> link = link_at(page_path, markdown);
    const std::string_view piece = link ? link->source : markdown.substr(0, verbatim_length(markdown));
    page += link && !link->target.external ? rewrite(*link) : std::string(piece);
    markdown.remove_prefix(piece.size());
  }
  return page;
}

std::string address_from(const std::string& page_path, const std::string& path, std::string_view anchor) {
  const std::filesystem::path root = "/";
  const std::string relative = (root / path).lexically_relative((root / page_path).parent_path());
  return with_replaced(relative,
                       {{"%", "%25"}, {" ", "%20"}, {"\"", "%22"}, {"#", "%23"}, {"(", "%28"}, {")", "%29"}}) +
         (anchor.empty() ? "" : "#" + std::string(anchor));
}

}  // namespace spanlab::publish
