#include "publish/prebuilt.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "publish/allow_list.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

namespace fs = std::filesystem;

/// The launcher links the first two to the handout's own files. The third is the instructor's.
constexpr auto shares_left_out = std::to_array<std::string_view>({"assignments", "source", "solutions"});
/// These belong to glibc, which works only with the machine's own loader.
constexpr auto parts_of_glibc =
    std::to_array<std::string_view>({"libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil"});

/// The programs look in lib/spanlab first for each of these.
void add_libraries_of(Bundle& binaries, const fs::path& program) {
  const process::Exit listing = process::run({.program = "ldd", .arguments = {program.string()}});
  if (!listing.succeeded() || mentions(listing.output, "=> not found")) {
    throw MachineFault("ldd cannot list the libraries of " + program.string(), "Build the kit again",
                       listing.output + listing.errors);
  }
  for (const std::string_view line : lines_of(listing.output)) {
    const std::string name(trimmed(before(line, " => ")));
    if (!mentions(line, " => ") || mentions(name, "/") || std::ranges::count(parts_of_glibc, before(name, ".")) > 0) {
      continue;
    }
    File& library = binaries["lib/spanlab/" + name];
    if (library.bytes.empty()) library = read_whole(between(line, " => ", " (0x"));
  }
}

/// A build folder mirrors an installation, so either gives the same files.
Bundle binaries_of(const build::Kit& kit) {
  if (!fs::exists(kit.program("spanlab-confine"))) {
    throw MachineFault("this kit was built without its sandbox, which a prebuilt copy should have",
                       "Install libseccomp and build the target `class` again; ./spanlab does both");
  }
  // An installation may share bin/ with other software.
  Bundle binaries{{"bin/spanlab", read_whole(kit.prefix / "bin/spanlab")}};
  add_folder(binaries, "libexec/spanlab/", kit.program(""), {});
  std::vector<fs::path> programs;
  for (const auto& [path, file] : binaries) programs.push_back(kit.prefix / path);
  add_folder(binaries, "lib/spanlab/", kit.library(""), {});
  for (const fs::path& program : programs) add_libraries_of(binaries, program);
  return binaries;
}

/// In a build folder, each shared folder is a link to the sources, which add_folder() follows only at the top.
void add_shared(Bundle& files, const std::string& prefix, const fs::path& folder) {
  add_public_folder(files, prefix, folder);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory() || fs::is_symlink(folder)) continue;
    add_shared(files, prefix + entry.path().filename().string() + "/", entry.path());
  }
}

std::string architecture() {
  utsname system{};
  uname(&system);
  return system.machine;
}

}  // namespace

std::string glibc_needed_by(const Bundle& binaries) {
  constexpr std::string_view mark = "GLIBC_2.";
  unsigned newest = 0;
  for (const auto& [path, file] : binaries) {
    for (std::string_view rest = after(file.bytes, mark); !rest.empty(); rest = after(rest, mark)) {
      newest = std::max(newest, leading_number(rest));
    }
  }
  return fmt::format("2.{}", newest);
}

std::string add_prebuilt(Bundle& handout, const build::Kit& kit) {
  Bundle files = binaries_of(kit);
  const std::string glibc = glibc_needed_by(files);
  for (const fs::directory_entry& entry : fs::directory_iterator(kit.share())) {
    const std::string name = entry.path().filename();
    if (entry.is_directory() && std::ranges::count(shares_left_out, name) == 0) {
      add_shared(files, "share/spanlab/" + name + "/", entry.path());
    }
  }

  std::string hashes;
  for (auto& [path, file] : files) {
    hashes += path + hash_of(file.bytes);
    handout["prebuilt/" + path] = std::move(file);
  }
  // A student's code is linked with the kit's static libraries, which need a libstdc++ as new as the one that they saw.
  constexpr int gcc = _GLIBCXX_RELEASE;
  const std::string_view processor(SPANLAB_PROCESSOR_FEATURES);  // NOLINT(readability-redundant-string-init): may be ""
  handout["prebuilt/needs.txt"] = {
      fmt::format("format 1\narchitecture {}\nprocessor {}\nglibc {}\ng++ {}\ncontents {}\n", architecture(), processor,
                  glibc, gcc, hash_of(hashes))};

  std::string needs = fmt::format(
      "The grader is already built for Linux on {}{}, with glibc {} or later and g++ {} or later. Elsewhere it is "
      "built "
      "from source.\n",
      architecture(), processor.empty() ? "" : " (AVX2)", glibc, gcc);
  handout.at("README.md").bytes += "\n" + needs;
  return needs;
}

}  // namespace spanlab::publish
