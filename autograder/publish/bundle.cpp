#include "publish/bundle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

namespace fs = std::filesystem;

/// This file lists what was written: a heading, and then a hash and a path on each line.
constexpr std::string_view inventory_name = ".spanlab-files";

std::string heading_for(std::string_view kind) { return fmt::format("spanlab {}, format 1", kind); }

std::string inventory_line(const std::string& path, std::string_view bytes) {
  return fmt::format("{} {}", hash_of(bytes), path);
}

std::string inventory_in(const fs::path& out) {
  return fs::is_regular_file(out / inventory_name) ? read_file(out / inventory_name) : "";
}

bool holds(std::span<const std::string_view> names, const fs::path& name) {
  return std::ranges::find(names, name.string()) != names.end();
}

/// Returns the relative paths of the files in `out`, except the inventory and the user's .git and build folders.
std::vector<std::string> files_in(const fs::path& out) {
  std::vector<std::string> files;
  if (!fs::exists(out)) return files;
  for (auto entry = fs::recursive_directory_iterator(out); entry != fs::end(entry); ++entry) {
    const std::string path = entry->path().lexically_relative(out);
    if (path == ".git" || (path == "build" && fs::exists(out / inventory_name))) {
      entry.disable_recursion_pending();
    } else if (path != inventory_name && (entry->is_symlink() || !entry->is_directory())) {
      files.push_back(path);
      if (!fs::exists(out / inventory_name)) break;  // one is enough to refuse, and this may be a home folder
    }
  }
  return files;
}

void remove_with_empty_folders(const fs::path& out, fs::path path) {
  std::error_code not_empty;
  while (!path.empty() && fs::remove(out / path, not_empty)) path = path.parent_path();
}

}  // namespace

File read_whole(const fs::path& file) {
  return {read_file(file), (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none};
}

void add_folder(Bundle& bundle, const std::string& prefix, const fs::path& folder, const Filter& filter) {
  if (!fs::is_directory(folder) || fs::exists(folder / inventory_name)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || entry.is_symlink()) continue;
    if (entry.is_directory()) {
      if (!holds(filter.skipped_folders, name)) add_folder(bundle, prefix + name + "/", entry.path(), filter);
    } else if (entry.is_regular_file() &&
               (filter.extensions.empty() || holds(filter.extensions, entry.path().extension()))) {
      bundle[prefix + name] = read_whole(entry.path());
    }
  }
}

void check_destination(const fs::path& out, std::string_view kind) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(
        fmt::format("--out {}: {}. Nothing was written. Name a new or empty folder", out.string(), reason));
  };
  if (out.empty()) throw InputError("--out needs the name of a folder");
  if (fs::exists(out) && !fs::is_directory(out)) refuse("that is a file");
  const std::string inventory = inventory_in(out);
  const std::vector<std::string_view> lines = lines_of(inventory);
  if (!lines.empty() && lines.front() != heading_for(kind)) refuse(fmt::format("it holds no {}", kind));
  const std::set<std::string_view> written(lines.begin(), lines.end());
  for (const std::string& path : files_in(out)) {
    if (!mentions(inventory, " " + path + "\n")) refuse(fmt::format("it holds {}, which is not ours", path));
    if (!fs::is_regular_file(fs::symlink_status(out / path)) ||
        !written.contains(inventory_line(path, read_file(out / path)))) {
      refuse(fmt::format("{} was changed after it was written", path));
    }
  }
}

void write_bundle(const Bundle& bundle, const fs::path& out, std::string_view kind) {
  check_destination(out, kind);
  std::string inventory = heading_for(kind) + "\n";
  for (const auto& [path, file] : bundle) inventory += inventory_line(path, file.bytes) + "\n";

  // Until the end, the inventory lists both the old and the new files, so that an interrupted run can be repeated.
  write_file(out / inventory_name, inventory + inventory_in(out));
  for (const std::string& path : files_in(out)) {
    if (!bundle.contains(path)) remove_with_empty_folders(out, path);
  }
  for (const auto& [path, file] : bundle) {
    // An unchanged file keeps its date, and is not compiled again.
    if (!fs::exists(out / path) || read_file(out / path) != file.bytes) {
      write_file(out / path, file.bytes);
    }
    if (file.executable) {
      fs::permissions(out / path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                      fs::perm_options::add);
    }
  }
  write_file(out / inventory_name, inventory);
}

}  // namespace spanlab::publish
