#include "publish/gradescope.hpp"

#include <fmt/core.h>

#include "support/files.hpp"
#include "support/text.hpp"
#include "support/zip/zip_writer.hpp"

namespace spanlab::publish {
namespace {

namespace fs = std::filesystem;

std::string settings_script(const GradescopeSettings& settings) {
  return fmt::format("# Read by run_autograder. Format 1.\nminutes={}\nsandbox={}\njobs=2\n", settings.minutes,
                     settings.sandbox);
}

}  // namespace

fs::path write_autograder(const Bundle& handout, const Origin& origin, const GradescopeSettings& settings,
                          const fs::path& out) {
  fs::path file = out / "autograder.zip";
  if (fs::exists(out) && !fs::is_directory(out)) {
    throw InputError(fmt::format("--out {}: that is a file. Name a folder", out.string()));
  }
  // A zip does not compress the names of its entries, so one of them shows whether the kit wrote it.
  if (fs::exists(file) && !(fs::is_regular_file(file) && mentions(read_file(file), "spanlab/scripts/packages.txt"))) {
    throw InputError(fmt::format("{} is not ours, and was left alone. Name another folder", file.string()));
  }
  ZipWriter zip(file);
  for (const char* script : {"setup.sh", "run_autograder"}) zip.add(script, origin.template_text(script), true);
  zip.add("settings.sh", settings_script(settings));
  if (settings.micromamba) zip.add_file("tools/micromamba", *settings.micromamba);
  for (const auto& [path, entry] : handout) {
    if (path.starts_with("lectures/") || path.starts_with("docs/")) continue;
    zip.add("spanlab/" + path, entry.bytes, entry.executable);
  }
  zip.finish();
  return file;
}

}  // namespace spanlab::publish
