/// @file
/// Rewrites the links of a Markdown page, for a copy that lacks some of their targets or keeps them elsewhere.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace spanlab::publish {

/// Says where a link leads.
struct Target {
  bool external = false;
  std::string path;  ///< from the root, with no `/` at its end
  std::string anchor;
};

/// Finds where an address leads from the page at `page_path`.
Target resolve(const std::string& page_path, std::string_view address);

/// A link or a picture whose target is a file of the course.
struct Link {
  std::string_view source;  ///< all of its Markdown
  std::string_view label;
  Target target;

  [[nodiscard]] bool is_picture() const { return source.starts_with('!'); }
  /// Returns its Markdown with another address.
  [[nodiscard]] std::string leading_to(std::string_view address) const;
};

/// Replaces each Link with the Markdown that `rewrite` returns. Code, formulas and external links stay as they are.
std::string with_links_rewritten(const std::string& page_path, std::string_view markdown,
                                 const std::function<std::string(const Link&)>& rewrite);

/// Returns the address of the file at `path`, as a link on the page at `page_path` must spell it.
std::string address_from(const std::string& page_path, const std::string& path, std::string_view anchor = {});

}  // namespace spanlab::publish
