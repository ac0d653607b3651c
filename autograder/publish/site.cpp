#include "publish/site.hpp"

#include <fmt/core.h>

#include <array>

#include "publish/doxygen_page.hpp"
#include "publish/site_pages.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

namespace fs = std::filesystem;

fs::path find_doxygen() {
  if (const auto found = find_program("doxygen")) return *found;
  throw std::runtime_error("the site needs Doxygen. Install the package `doxygen`");
}

fs::path find_mathjax(const fs::path& doxygen) {
  std::vector<fs::path> places{doxygen.parent_path().parent_path() / "lib/mathjax", "/usr/share/javascript/mathjax",
                               "/usr/share/mathjax"};
  if (const auto chosen = environment_variable("SPANLAB_MATHJAX")) places = {*chosen};
  for (const fs::path& place : places) {
    if (fs::exists(place / "MathJax.js")) return place;
  }
  throw std::runtime_error(
      "the site needs MathJax 2. Install `libjs-mathjax`, or `mathjax=2` from conda-forge, or set SPANLAB_MATHJAX to "
      "the folder that holds MathJax.js");
}

/// Adds only the twentieth of MathJax that turns TeX into SVG, which needs no font files and prints well.
void add_mathjax(Bundle& site, const fs::path& mathjax) {
  site["mathjax/MathJax.js"] = read_whole(mathjax / "MathJax.js");
  constexpr std::array<std::string_view, 2> unused{"a11y", "fonts"};
  for (const std::string part :
       {"extensions", "jax/element", "jax/input/TeX", "jax/output/SVG", "jax/output/SVG/fonts/TeX"}) {
    add_folder(site, "mathjax/" + part + "/", mathjax / part, {.skipped_folders = unused});
  }
}

std::string run_doxygen(const fs::path& doxygen, std::vector<std::string> arguments, const fs::path& folder) {
  process::Exit exit = process::run({.program = doxygen,
                                     .arguments = std::move(arguments),
                                     .folder = folder,
                                     .streams = process::Streams::merged,
                                     .limits = process::limits::compiler});
  if (!exit.succeeded()) throw std::runtime_error(fmt::format("doxygen {}:\n{}", process::describe(exit), exit.output));
  return std::move(exit.output);
}

/// Keeps only the settings that this Doxygen knows, since it warns of others. Takes its default layout too, with our
/// side panel, since it leaves out whatever a layout does not name.
void adapt_to_version(Bundle& input, const fs::path& doxygen, const fs::path& folder) {
  const std::string known = run_doxygen(doxygen, {"-s", "-g", "-"}, folder);
  std::string settings;
  for (const std::string_view line : lines_of(input.at("Doxyfile").bytes)) {
    if (mentions(known, fmt::format("\n{} ", before(line, " ")))) settings.append(line).append("\n");
  }
  input["Doxyfile"] = {settings};

  run_doxygen(doxygen, {"-l", "layout.xml"}, folder);
  const std::string layout = read_file(folder / "layout.xml");
  input["layout.xml"] = {fmt::format("{}{}{}", before(layout, "<navindex>"), input.at("side_panel.xml").bytes,
                                     after(layout, "</navindex>"))};
}

void finish_page(std::string& html) {
  // Doxygen 1.9.4 links to a class's list of nested classes even if all are private, and so unlisted.
  constexpr std::string_view nested_link = "<a href=\"#nested-classes\">Classes</a> &#124;";
  if (!mentions(html, "=\"nested-classes\"")) html = with_replaced(html, {{nested_link, ""}});
  const std::size_t head_end = html.find("</head>");
  if (head_end != std::string::npos) html.insert(head_end, "<script defer src=\"site.js\"></script>\n");
}

}  // namespace

Site build_site(const Origin& origin, const course::Course& course) {
  const fs::path doxygen = find_doxygen();
  const fs::path mathjax = find_mathjax(doxygen);
  SitePages pages = gather_pages(origin, course);
  add_folder(pages.input, "", origin.kit / "lectures/site", {});

  const TempFolder work;
  adapt_to_version(pages.input, doxygen, work.path());
  for (const auto& [path, file] : pages.input) write_file(work.path() / path, file.bytes);
  const std::string said = unmasked(run_doxygen(doxygen, {}, work.path()));

  Site site{.files = std::move(pages.extras), .warnings = std::move(pages.warnings)};
  for (const std::string_view line : lines_of(said)) site.warnings.emplace_back(line);
  Bundle made;
  add_folder(made, "", work.path() / "html", {});
  for (auto& [path, file] : made) {
    if (path.ends_with(".html") || path.ends_with(".js")) file.bytes = unmasked(file.bytes);
    if (path.ends_with(".html") && !mentions(path, "/")) finish_page(file.bytes);
  }
  site.files.merge(made);
  add_mathjax(site.files, mathjax);
  return site;
}

}  // namespace spanlab::publish
