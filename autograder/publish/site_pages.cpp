#include "publish/site_pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "publish/doxygen_page.hpp"
#include "publish/leaks.hpp"
#include "support/encoding.hpp"

namespace spanlab::publish {
namespace {

using Paths = std::vector<std::string>;

bool is_picture(std::string_view path) {
  return path.ends_with(".svg") || path.ends_with(".png") || path.ends_with(".jpg");
}

bool is_cpp(std::string_view path) { return path.ends_with("pp") || path.ends_with(".cu") || path.ends_with(".cuh"); }

Bundle sources_of(const Origin& origin, const course::Course& course) {
  Bundle sources;
  add_grader(sources, origin);
  add_lectures(sources, origin);
  add_manual(sources, origin, Readers::everyone);
  for (const course::Assignment& assignment : course.assignments) {
    add_assignment(sources, assignment);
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

std::string script_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return quoted + '"';
}

class Gatherer {
 public:
  Gatherer(const Origin& origin, const course::Course& course)
      : solutions_(origin.solutions), sources_(sources_of(origin, course)) {
    add_page("README.md", sources_.at("README.md").bytes);
    add_part("lectures", "Lectures", pages_under("lectures/"));
    Paths handouts;
    for (const course::Assignment& assignment : course.assignments) {
      const std::string path = "assignments/" + assignment.name + "/README.md";
      if (sources_.contains(path)) handouts.push_back(path);
    }
    add_part("assignments", "Assignments", handouts);
    add_part("docs", "Manual", in_order_of_mention(pages_under("docs/")));
    add_listings();
    add_page("search.md", "# Search the text\n", masked("<span id=\"text-search\"></span>"));
    for (const auto& [path, file] : sources_) {
      if (path.starts_with("common/") && (path.ends_with(".hpp") || path.ends_with(".cuh"))) site_.input[path] = file;
    }
    site_.extras["text_index.js"] = {"const textIndex = [\n" + index_ + "];\n"};
  }

  SitePages finish() && {
    const std::vector<std::string> leaks = quoted_references(shown_, solutions_);
    if (!leaks.empty()) {
      throw InputError(fmt::format("the site would give answers away:\n  {}", fmt::join(leaks, "\n  ")));
    }
    return std::move(site_);
  }

 private:
  [[nodiscard]] Paths pages_under(const std::string& folder) const {
    Paths paths;
    for (const auto& [path, file] : sources_) {
      if (path.starts_with(folder) && path.ends_with(".md") && path != folder + "README.md") paths.push_back(path);
    }
    return paths;
  }

  /// Sorts pages by their last mention in the README, whose table of the manual has the order in which to read them.
  [[nodiscard]] Paths in_order_of_mention(Paths paths) const {
    const std::string& readme = sources_.at("README.md").bytes;
    std::ranges::stable_sort(paths, {}, [&](const std::string& path) { return readme.rfind("(" + path + ")"); });
    return paths;
  }

  std::optional<std::string> locate(const std::string& from, const Target& target) {
    std::string path = target.path;
    if (!sources_.contains(path)) path += "/README.md";
    if (!sources_.contains(path)) return {};
    const std::string& text = sources_.at(path).bytes;
    if (is_picture(path)) {
      site_.extras["pictures/" + path] = {text};
      return "pictures/" + path;
    }
    std::string address = page_id(path) + ".html";
    if (!path.ends_with(".md")) {
      listings_.insert(path);
    } else if (std::ranges::count(anchors_of(text), target.anchor) > 0) {
      return address + "#" + section_id(path, target.anchor);
    } else if (!target.anchor.empty()) {
      site_.warnings.push_back(fmt::format("{}: {} has no heading #{}", from, path, target.anchor));
    }
    return address;
  }

  void add_to_index(const std::string& path, std::string_view markdown) {
    const std::string title = title_of(path, markdown);
    const std::vector<std::string> anchors = anchors_of(markdown);
    auto anchor = anchors.begin();
    std::string text;
    for (const Piece& piece : pieces_of(markdown)) {
      if (piece.kind == Piece::Kind::heading) {
        if (anchor != anchors.begin()) index_ += script_string(text) + "],\n";
        index_ += fmt::format("[\"{}.html#{}\", {}, {}, ", page_id(path), section_id(path, *anchor++),
                              script_string(title), script_string(plain_text(piece.body)));
        text.clear();
      } else {
        text += plain_text(piece.source);
      }
    }
    if (!anchors.empty()) index_ += script_string(text) + "],\n";
  }

  void add_page(const std::string& path, const std::string& markdown, const std::string& ending = "") {
    const std::string page = doxygen_page(path, markdown, [&](const Target& target) { return locate(path, target); });
    site_.input[fmt::format("pages/{:04}.md", site_.input.size())] = {page + ending + "\n"};
    shown_[path] = {markdown};
    if (path.ends_with(".md") && sources_.contains(path)) add_to_index(path, markdown);
  }

  /// Adds a branch to the side panel. Its first page is the folder's README, or else a list of its pages.
  void add_branch(const std::string& folder, const std::string& title, const Paths& paths) {
    const std::string readme = folder + "/README.md";
    const bool has_readme = sources_.contains(readme);
    std::string list = fmt::format("\n<div class=\"{}\">\n\n", has_readme ? "hidden-contents" : "part-contents");
    for (const std::string& path : paths) list += fmt::format("- \\subpage {}\n", page_id(path));
    add_page(readme, has_readme ? sources_.at(readme).bytes : "# " + title + "\n", list + "\n</div>\n");
  }

  [[nodiscard]] std::string neighbour_link(const std::string& path, std::string_view relation) const {
    return fmt::format(R"(<a rel="{}" href="{}.html">{}</a>)", relation, page_id(path),
                       escaped_for_html(title_of(path, sources_.at(path).bytes)));
  }

  void add_part(const std::string& folder, const std::string& title, const Paths& paths) {
    if (paths.empty() && !sources_.contains(folder + "/README.md")) return;
    add_branch(folder, title, paths);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const std::string links = (i > 0 ? neighbour_link(paths[i - 1], "prev") : "") +
                                (i + 1 < paths.size() ? neighbour_link(paths[i + 1], "next") : "");
      add_page(paths[i], sources_.at(paths[i]).bytes, "\n" + masked("<span class=\"turns\">" + links + "</span>"));
    }
  }

  void add_listings() {
    if (listings_.empty()) return;
    const Paths paths(listings_.begin(), listings_.end());
    add_branch("listings", "Listings", paths);
    constexpr std::string_view fence = "````````";
    for (const std::string& path : paths) {
      const std::string& text = sources_.at(path).bytes;
      add_page(path, fmt::format("# {}\n\n{}{}\n{}{}{}\n", path, fence, is_cpp(path) ? "cpp" : "text", text,
                                 text.ends_with('\n') ? "" : "\n", fence));
    }
  }

  std::filesystem::path solutions_;
  Bundle sources_;
  Bundle shown_;
  std::set<std::string> listings_;
  std::string index_;
  SitePages site_;
};

}  // namespace

SitePages gather_pages(const Origin& origin, const course::Course& course) { return Gatherer(origin, course).finish(); }

}  // namespace spanlab::publish
