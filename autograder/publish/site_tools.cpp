#include "publish/site_tools.hpp"

#include <fmt/core.h>

#include "support/files.hpp"
#include "support/process/child.hpp"

namespace spanlab::publish {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view site_packages = "the packages that scripts/packages.txt lists under `site`";

fs::path find_tool(const std::string& program) {
  if (const auto found = find_program(program)) return *found;
  throw std::runtime_error(fmt::format("the site needs {}, which is not on PATH. Install {}", program, site_packages));
}

fs::path find_katex() {
  // conda-forge's is in the same environment as its pandoc.
  std::vector<fs::path> places{find_tool("pandoc").parent_path().parent_path() / "lib/node_modules/katex/dist",
                               "/usr/share/javascript/katex"};
  if (const auto chosen = environment_variable("SPANLAB_KATEX")) places = {*chosen};
  for (const fs::path& place : places) {
    if (fs::exists(place / "katex.min.js")) return place;
  }
  throw std::runtime_error(fmt::format(
      "the site needs KaTeX. Install {}, or set SPANLAB_KATEX to the folder that holds katex.min.js", site_packages));
}

}  // namespace

std::string run_tool(const std::string& program, std::vector<std::string> arguments, const fs::path& folder) {
  const fs::path tool = find_tool(program);
  process::Exit exit = process::run({.program = tool,
                                     .arguments = std::move(arguments),
                                     .folder = folder,
                                     .environment = {"LC_ALL=C.UTF-8", "NO_COLOR=1"},
                                     .streams = process::Streams::merged,
                                     .limits = process::limits::compiler});
  if (exit.succeeded()) return std::move(exit.output);
  throw std::runtime_error(fmt::format("{} {}:\n{}\nIf it lacks a part, install {}", tool.string(),
                                       process::describe(exit), exit.output, site_packages));
}

void add_katex(Bundle& bundle, const std::string& prefix) {
  const fs::path katex = find_katex();
  for (const char* name : {"katex.min.js", "katex.min.css"}) bundle[prefix + name] = {read_file(katex / name)};
  constexpr std::string_view newest_font_type = ".woff2";
  add_folder(bundle, prefix + "fonts/", katex / "fonts", {.extensions = {&newest_font_type, 1}});
}

}  // namespace spanlab::publish
