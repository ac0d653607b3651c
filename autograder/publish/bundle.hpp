/// @file
/// Gathers files in memory, so that they can be checked before any is written.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace spanlab::publish {

struct File {
  std::string bytes;
  bool executable = false;
};

/// The keys are relative paths, with `/` between folders.
using Bundle = std::map<std::string, File>;

/// Says which of a folder's files are taken. Hidden files, links and folders that write_bundle() made never are.
struct Filter {
  std::span<const std::string_view> extensions;  ///< ".cpp"; empty for all
  std::span<const std::string_view> skipped_folders;
};

/// Throws std::system_error if it cannot be read.
File read_whole(const std::filesystem::path& file);

/// Adds what lies below `folder`, if that exists, with `prefix` before each relative path.
void add_folder(Bundle& bundle, const std::string& prefix, const std::filesystem::path& folder, const Filter& filter);

/// Throws InputError unless `out` is new, empty, or just as write_bundle() left it for this `kind`. A `.git`
/// and a `build` folder do not count, so that a handout can be tried and published in place.
void check_destination(const std::filesystem::path& out, std::string_view kind);

/// Checks the destination, and then makes it hold these files in place of the earlier ones.
void write_bundle(const Bundle& bundle, const std::filesystem::path& out, std::string_view kind);

}  // namespace spanlab::publish
