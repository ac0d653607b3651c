#include "report/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "report/stylesheet.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

/// Writes every byte as %XX, except letters, digits and those in `kept`.
std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const unsigned char byte : text) {
    if ((byte < 0x80 && std::isalnum(byte) != 0) || kept.find(static_cast<char>(byte)) != std::string_view::npos) {
      encoded += static_cast<char>(byte);
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned>(byte));
    }
  }
  return encoded;
}

std::string opening_tag(std::string_view tag, Attributes attributes) {
  std::string markup = fmt::format("<{}", tag);
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) markup += fmt::format(" {}=\"{}\"", name, Html(value).markup());
  }
  return markup + ">";
}

/// `labels`, if there are any, are the headings that a cell shows in a folded table.
Html table_row(std::string_view cell_tag, const std::vector<Html>& cells, std::string_view alignment,
               std::span<const Html> labels = {}) {
  Html row;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const bool is_plain = i >= alignment.size() || alignment[i] == 'l';
    const bool has_label = i > 0 && i < labels.size() && !labels[i].empty() && !cells[i].empty();
    std::string tag = opening_tag(cell_tag, {{"class", is_plain ? "" : alignment.substr(i, 1)}});
    if (has_label) tag.insert(tag.size() - 1, fmt::format(" data-label=\"{}\"", labels[i].markup()));
    row += Html::trusted(fmt::format("{}{}</{}>", tag, cells[i].markup(), cell_tag));
  }
  return element("tr", row) + "\n";
}

Html table_of(const std::vector<std::vector<Html>>& rows, std::string_view alignment, bool folds) {
  if (rows.empty()) return {};
  const std::span<const Html> labels = folds ? rows.front() : std::span<const Html>{};
  Html body;
  for (std::size_t i = 1; i < rows.size(); ++i) body += table_row("td", rows[i], alignment, labels);
  const Html head = element("thead", table_row("th", rows.front(), alignment));
  return element("div", {{"class", "scroll"}},
                 element("table", {{"class", folds ? "folding" : ""}}, head + element("tbody", body)));
}

}  // namespace

Html::Html(std::string_view text)
    : markup_(with_replaced(printable(with_replaced(text, {{"\r", ""}}), U'\ufffd'),
                            {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}})) {}

Html Html::trusted(std::string markup) {
  Html html;
  html.markup_ = std::move(markup);
  return html;
}

Html element(std::string_view tag, const Html& content) { return element(tag, {}, content); }

Html element(std::string_view tag, Attributes attributes, const Html& content) {
  return Html::trusted(fmt::format("{}{}</{}>", opening_tag(tag, attributes), content.markup(), tag));
}

Html prose(std::string_view text) {
  Html html;
  for (; mentions(after(text, "`"), "`"); text = after(after(text, "`"), "`")) {
    html += Html(before(text, "`")) + element("code", between(text, "`", "`"));
  }
  return html + text;
}

Html link_to_file(std::string_view relative_path, const Html& content, std::string_view anchor) {
  relative_path.remove_prefix(std::min(relative_path.find_first_not_of('/'), relative_path.size()));
  const std::string fragment = anchor.empty() ? "" : "#" + percent_encoded(anchor, "-");
  return element("a", {{"href", percent_encoded(relative_path, "/-_.") + fragment}}, content);
}

Html svg_image(std::string_view svg, std::string_view description) {
  const std::string address = "data:image/svg+xml," + percent_encoded(svg, " /-_.");
  return Html::trusted(opening_tag("img", {{"alt", description}, {"src", address}}));
}

Html badge(Tone tone, std::string_view text) {
  constexpr auto classes = std::to_array<std::string_view>(
      {"badge", "badge strong", "badge faint", "badge good", "badge bad", "badge doubtful"});
  return element("span", {{"class", classes.at(static_cast<std::size_t>(tone))}}, text);
}

Html tile(std::string_view figure, std::string_view label) {
  return element("div", {{"class", "tile"}}, element("b", figure) + " " + element("span", label));
}

Html html_table(const std::vector<std::vector<Html>>& rows, std::string_view alignment) {
  return table_of(rows, alignment, false);
}

Html folding_table(const std::vector<std::vector<Html>>& rows, std::string_view alignment) {
  return table_of(rows, alignment, true);
}

std::string html_page(std::string_view title, const Html& body, std::string_view trusted_script) {
  const bool has_script = !trusted_script.empty();
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:{}">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
</head>
<body>
<main>
{}
</main>
{}</body>
</html>
)",
                     has_script ? "; script-src 'unsafe-inline'" : "", Html(title).markup(), stylesheet, body.markup(),
                     has_script ? fmt::format("<script>\n{}\n</script>\n", trusted_script) : "");
}

}  // namespace spanlab::report
