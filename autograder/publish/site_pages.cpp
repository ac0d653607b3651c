#include "publish/site_pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "publish/leaks.hpp"
#include "publish/links.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

/// This keeps Sphinx from warning that the menu lacks a page.
constexpr std::string_view outside_the_menu = "---\norphan: true\n---\n";

bool is_picture(std::string_view path) {
  return path.ends_with(".svg") || path.ends_with(".png") || path.ends_with(".jpg");
}

bool is_cpp(std::string_view path) { return path.ends_with("pp") || path.ends_with(".cu") || path.ends_with(".cuh"); }

bool is_deck(const fs::path& path) {
  return path.parent_path() == "lectures/slides" && path.extension() == ".md" && path.filename() != "README.md";
}

/// Returns the name of the page that shows a source, with the extension ".md" for Sphinx or ".html" for a browser.
std::string page_for(fs::path source, const std::string& extension) {
  if (is_deck(source)) return fs::path("slides") / source.filename().replace_extension(".html");
  if (source.filename() == "README.md") source.replace_filename("index.md");
  return (source.extension() == ".md" ? source.replace_extension() : source).string() + extension;
}

/// Returns a page's first heading, which may be empty.
std::string title_of(const std::string& markdown) {
  return std::string(trimmed(between("\n" + markdown, "\n# ", "\n")));
}

/// Sphinx would look for a page behind a Markdown link, so a link to any other file is HTML.
std::string html_link(std::string_view address, std::string_view label) {
  return fmt::format("<a href=\"{}\">{}</a>", address, label);
}

Bundle sources_of(const Origin& origin, const course::Course& course) {
  Bundle sources;
  add_grader(sources, origin);
  add_lectures(sources, origin);
  std::erase_if(sources, [](const auto& entry) { return entry.first.starts_with("lectures/site/"); });
  add_manual(sources, origin, Readers::everyone);
  for (const course::Assignment& assignment : course.assignments) {
    add_assignment(sources, origin, assignment);
    for (const course::Task& task : assignment.tasks) {
      const std::optional<std::string> text = read_text(assignment.folder / task.file_name());
      if (text && !work_in_skeleton(*text, false)) sources["assignments/" + task.id() + ".cuh"] = {*text};
    }
  }
  sources["README.md"] = {read_text(origin.find("README.md")).value_or("# spanlab\n")};
  for (auto& [path, file] : sources) {
    if (!is_picture(path)) file.bytes = normalised_text(file.bytes);
  }
  return sources;
}

class Gatherer {
 public:
  Gatherer(const Origin& origin, const course::Course& course)
      : solutions_(origin.solutions), sources_(sources_of(origin, course)) {
    Paths lectures;
    Paths manual;
    for (const auto& [path, file] : sources_) {
      if (is_deck(path)) {
        add_deck(path);
      } else if (path.ends_with(".md")) {
        add_page(path);
        if (path.starts_with("lectures/")) lectures.push_back(path);
        if (path.starts_with("docs/")) manual.push_back(path);
      } else if (path.starts_with("common/") && (path.ends_with(".hpp") || path.ends_with(".cuh"))) {
        site_.headers[path] = shown_[path] = file;
      }
    }
    std::ranges::stable_partition(lectures, [](const std::string& path) { return path == "lectures/README.md"; });
    if (!site_.decks.empty()) lectures.push_back(add_list_of_decks());
    add_to_menu("Lectures", lectures);
    add_to_menu("Assignments", handouts_of(course));
    add_to_menu("Manual", in_order_of_mention(manual));
    add_to_menu("For developers", {"reference/index.md"});
  }

  SitePages finish() && {
    const std::vector<std::string> leaks = quoted_references(shown_, solutions_);
    if (!leaks.empty()) {
      throw InputError(fmt::format("the site would give answers away:\n  {}", fmt::join(leaks, "\n  ")));
    }
    return std::move(site_);
  }

 private:
  [[nodiscard]] Paths handouts_of(const course::Course& course) const {
    Paths handouts;
    for (const course::Assignment& assignment : course.assignments) {
      const std::string path = "assignments/" + assignment.name + "/README.md";
      if (sources_.contains(path)) handouts.push_back(path);
    }
    return handouts;
  }

  /// Sorts pages by their last mention in the README, whose table of the manual has the order in which to read them.
  [[nodiscard]] Paths in_order_of_mention(Paths paths) const {
    const std::string& readme = sources_.at("README.md").bytes;
    std::ranges::stable_sort(paths, {}, [&](const std::string& path) { return readme.rfind("(" + path + ")"); });
    return paths;
  }

  void add_to_menu(std::string_view caption, const Paths& paths) {
    if (paths.empty()) return;
    std::string& home = site_.pages.at("index.md").bytes;
    home += fmt::format("\n\n```{{toctree}}\n:hidden:\n:caption: {}\n\n", caption);
    for (const std::string& path : paths) home += page_for(path, "") + "\n";
    home += "```\n";
  }

  /// Returns the source that a link leads to, if the site has it. A file of code gets a listing.
  std::optional<std::string> follow(const Link& link) {
    std::string path = link.target.path;
    if (!sources_.contains(path)) path = (fs::path(path) / "README.md").lexically_normal();
    if (!sources_.contains(path) || (link.is_picture() && !is_picture(path))) return {};
    if (!path.ends_with(".md") && !link.is_picture()) add_listing(path);
    return path;
  }

  void add_listing(const std::string& path) {
    const File& file = shown_[path] = sources_.at(path);
    std::string body = fmt::format("````````{}\n{}\n````````", is_cpp(path) ? "cpp" : "text", file.bytes);
    if (is_picture(path)) {
      site_.pages[path] = file;
      body = fmt::format("![]({})", address_from(path, path));
    }
    site_.pages[page_for(path, ".md")] = {fmt::format("{}# `{}`\n\n{}\n", outside_the_menu, path, body)};
  }

  void add_page(const std::string& path) {
    const std::string page = page_for(path, ".md");
    std::string markdown = with_links_rewritten(path, (shown_[path] = sources_.at(path)).bytes, [&](const Link& link) {
      const std::optional<std::string> source = follow(link);
      if (!source) return std::string(link.label);
      if (is_deck(*source)) return html_link(address_from(page, page_for(*source, "")), link.label);
      if (link.is_picture()) {
        site_.pages[*source] = sources_.at(*source);
        return link.leading_to(address_from(page, *source));
      }
      const std::string anchor = source->ends_with(".md") ? link.target.anchor : "";
      return link.leading_to(address_from(page, page_for(*source, ".md"), anchor));
    });
    if (title_of(markdown).empty()) markdown = fmt::format("# {}\n\n{}", path, markdown);

    const std::string deck = "lectures/slides/" + std::string(after(path, "lectures/"));
    if (is_deck(deck) && sources_.contains(deck)) {
      const std::string link = html_link(address_from(page, page_for(deck, "")), "The slides of this lecture");
      markdown.insert(std::min(markdown.find('\n', ("\n" + markdown).find("\n# ")), markdown.size()),
                      "\n\n<p class=\"to-slides\">" + link + "</p>\n");
    }
    site_.pages[page] = {markdown};
  }

  void add_deck(const std::string& path) {
    Deck deck{.path = page_for(path, "")};
    deck.markdown = with_links_rewritten(path, (shown_[path] = sources_.at(path)).bytes, [&](const Link& link) {
      const std::optional<std::string> source = follow(link);
      if (!source) return std::string(link.label);
      if (!link.is_picture()) {
        return link.leading_to(address_from(deck.path, page_for(*source, ".html"), link.target.anchor));
      }
      const std::string address = address_from(deck.path, "slides/pictures/" + *source);
      deck.pictures[address] = sources_.at(*source);
      return link.leading_to(address);
    });
    deck.title = title_of(deck.markdown).empty() ? fs::path(path).stem().string() : title_of(deck.markdown);
    site_.decks.push_back(std::move(deck));
  }

  std::string add_list_of_decks() {
    std::string page = "slides/index.md";
    std::string list = "# Slides\n\n";
    for (const Deck& deck : site_.decks) list += "- " + html_link(address_from(page, deck.path), deck.title) + "\n";
    if (sources_.contains("docs/slides.md")) list += "\n[Presenting and printing them](../docs/slides.md)\n";
    site_.pages[page] = {list};
    return page;
  }

  fs::path solutions_;
  Bundle sources_;
  Bundle shown_;
  SitePages site_;
};

}  // namespace

SitePages gather_pages(const Origin& origin, const course::Course& course) { return Gatherer(origin, course).finish(); }

}  // namespace spanlab::publish
