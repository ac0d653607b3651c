#include "publish/site.hpp"

#include <fmt/core.h>

#include <array>

#include "publish/links.hpp"
#include "publish/site_pages.hpp"
#include "publish/site_tools.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

namespace fs = std::filesystem;

/// A browser needs no other files. The tools also write inventories, and each font in four older formats.
constexpr auto served_types =
    std::to_array<std::string_view>({".html", ".css", ".js", ".svg", ".png", ".jpg", ".woff2"});
constexpr auto player_types = std::to_array<std::string_view>({".css", ".js"});

void add_warnings(Site& site, const std::string& printed, const fs::path& work) {
  const std::string without_folder = with_replaced(printed, {{(fs::canonical(work) / "pages/").string(), ""}});
  for (const std::string_view line : lines_of(without_folder)) site.warnings.emplace_back(line);
}

/// Doxygen's tag file names what the reference holds. The site's search reads it.
void add_reference(Site& site, const fs::path& work) {
  add_warnings(site, run_tool("doxygen", {}, work / "reference"), work);
  add_folder(site.files, "reference/", work / "reference/html", {served_types});
}

void add_pages(Site& site, const fs::path& work) {
  add_warnings(site, run_tool("sphinx-build", {"-q", "-b", "html", "pages", "html"}, work), work);
  add_folder(site.files, "", work / "html", {served_types});
}

/// Adds slides/, which has all that its decks need, so that it can be copied to a lecture hall alone.
void add_slides(Site& site, const SitePages& pages, const fs::path& work) {
  if (pages.decks.empty()) return;
  const fs::path folder = work / "slides";
  for (const Deck& deck : pages.decks) {
    std::string drawings;
    for (const auto& [address, file] : deck.pictures) {
      site.files[resolve(deck.path, address).path] = file;
      if (!mentions(file.bytes, "<g data-")) continue;  // it has no steps
      drawings += fmt::format("<template data-figure=\"{}\">{}</template>\n", address, file.bytes);
    }
    const std::string name = fs::path(deck.path).stem();
    write_file(folder / (name + ".md"), deck.markdown);
    write_file(folder / "drawings.html", drawings);
    add_warnings(site,
                 run_tool("pandoc",
                          {"--defaults=pandoc.yaml", "--metadata=pagetitle:" + deck.title,
                           "--include-after-body=drawings.html", "--output=made.html", "./" + name + ".md"},
                          folder),
                 work);
    site.files[deck.path] = {read_file(folder / "made.html")};
  }
  add_folder(site.files, "slides/", folder, {player_types});
  site.files["slides/typeset.js"] = read_whole(work / "typeset.js");
  add_katex(site.files, "slides/katex/");
}

}  // namespace

Site build_site(const Origin& origin, const course::Course& course) {
  const SitePages pages = gather_pages(origin, course);
  Bundle input;
  add_folder(input, "", origin.kit / "lectures/site", {});
  add_katex(input, "pages/static/katex/");
  input["pages/static/typeset.js"] = input.at("typeset.js");
  for (const auto& [path, file] : pages.pages) input["pages/" + path] = file;
  for (const auto& [path, file] : pages.headers) input["reference/" + path] = file;

  const TempFolder work;
  for (const auto& [path, file] : input) write_file(work.path() / path, file.bytes);
  Site site;
  add_reference(site, work.path());
  add_pages(site, work.path());  // its reference/index.html replaces Doxygen's empty main page
  add_slides(site, pages, work.path());
  return site;
}

}  // namespace spanlab::publish
