#include "run/build/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <stdexcept>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace spanlab::build {
namespace fs = std::filesystem;
namespace {

using FileClock = fs::file_time_type::clock;

/// This is part of every entry's path, so that a kit with another layout can share the folder.
constexpr const char* entries_folder = "entries-1";
/// An entry that was used this recently is never evicted, because someone may still be reading it.
constexpr std::chrono::hours in_use_time{1};
constexpr std::chrono::minutes between_trims{10};
constexpr std::chrono::hours abandoned_age{24};

/// Each entry holds, under this name, the hash that its other files had when it was stored.
constexpr const char* hash_file = ".hash";

bool is_intact(const fs::path& entry) {
  std::error_code ignored;
  return fs::is_regular_file(entry / hash_file, ignored) && read_file(entry / hash_file) == hash_of_folder(entry);
}

bool touch(const fs::path& path) { return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0; }

FileClock::duration age_of(const fs::path& path) {
  std::error_code error;
  const fs::file_time_type written = fs::last_write_time(path, error);
  return error ? FileClock::duration::max() : FileClock::now() - written;
}

std::uintmax_t bytes_under(const fs::path& entry) {
  constexpr std::uintmax_t block = 4096;
  std::uintmax_t total = block;
  std::error_code error;
  for (fs::recursive_directory_iterator file(entry, error), end; !error && file != end; file.increment(error)) {
    std::error_code not_a_file;
    const std::uintmax_t bytes = file->file_size(not_a_file);
    total += not_a_file ? block : bytes;
  }
  return total;
}

}  // namespace

fs::path Cache::default_folder() {
  if (const auto chosen = environment_variable("SPANLAB_CACHE")) return *chosen;
  if (const auto caches = environment_variable("XDG_CACHE_HOME")) return fs::path(*caches) / "spanlab";
  if (const auto home = environment_variable("HOME")) return fs::path(*home) / ".cache/spanlab";
  throw MachineFault("there is no place for the build cache", "Set HOME or SPANLAB_CACHE");
}

Cache::Cache(const fs::path& folder, std::uintmax_t capacity) : capacity_(capacity) {
  std::error_code error;
  fs::create_directories(folder / entries_folder, error);
  if (!error) folder_ = fs::canonical(folder, error);
  if (!error) fs::create_directories(scratch(), error);
  if (error) {
    throw MachineFault(fmt::format("cannot keep the build cache in {} ({})", folder.string(), error.message()),
                       "Set SPANLAB_CACHE to another folder");
  }
  remove_abandoned_folders(scratch());
}

Cache Cache::overlay(const fs::path& folder) const {
  Cache above(folder, capacity_);
  above.below_ = folder_;
  return above;
}

fs::path Cache::scratch() const { return folder_ / "scratch"; }

fs::path Cache::note(const std::string& key) const {
  fs::path file = folder_ / entries_folder / (key + ".note");
  if (!touch(file) && !below_.empty()) {
    std::error_code there_is_none;
    fs::copy_file(below_ / entries_folder / file.filename(), file, there_is_none);
  }
  return file;
}

std::optional<fs::path> Cache::find(const std::string& key) const {
  for (const fs::path& folder : {folder_, below_}) {
    fs::path entry = folder / entries_folder / key;
    if (folder.empty() || !touch(entry)) continue;
    if (is_intact(entry)) return entry;
    if (folder != folder_) continue;
    const TempFolder to_delete(scratch());
    std::error_code another_removed_it;
    fs::rename(entry, to_delete.path() / key, another_removed_it);
  }
  return std::nullopt;
}

fs::path Cache::store(const std::string& key, const fs::path& filled) const {
  fs::path entry = folder_ / entries_folder / key;
  write_file(filled / hash_file, hash_of_folder(filled));
  std::error_code error;
  fs::rename(filled, entry, error);
  // An existing entry blocks the rename. If it is damaged, find() removes it.
  if (error && !find(key)) fs::rename(filled, entry, error);
  if (!touch(entry)) throw std::system_error(error, "cannot write " + entry.string());
  if (const fs::path stamp = folder_ / "trimmed"; age_of(stamp) > between_trims) {
    write_file(stamp, "");
    trim();
  }
  return entry;
}

fs::path Cache::find_or_make(const std::string& key, const std::function<void(const fs::path&)>& fill) const {
  if (const auto entry = find(key)) return *entry;
  const TempFolder folder(scratch());
  fill(folder.path());
  return store(key, folder.path());
}

fs::path Cache::stage(const std::vector<NamedText>& files) const {
  std::string contents = "staged";
  for (const NamedText& file : files) {
    if (file.name.is_absolute() || std::ranges::count(file.name, "..") != 0) {
      throw std::invalid_argument("cannot stage " + file.name.string() + ": it would lie outside its folder");
    }
    contents += hash_of(file.name.string()) + hash_of(file.text);
  }
  return find_or_make(hash_of(contents), [&](const fs::path& folder) {
    for (const NamedText& file : files) write_file(folder / file.name, file.text);
  });
}

void Cache::trim() const {
  std::error_code ignored;
  for (const fs::path& left : fs::directory_iterator(scratch(), ignored)) {
    if (age_of(left) > abandoned_age) fs::remove_all(left, ignored);
  }
  std::multimap<FileClock::duration, fs::path> newest_first;
  for (const fs::path& entry : fs::directory_iterator(folder_ / entries_folder, ignored)) {
    newest_first.emplace(age_of(entry), entry);
  }
  // An entry is moved away before it is removed, so that nobody finds half of one.
  const TempFolder to_delete(scratch());
  std::uintmax_t total = 0;
  for (const auto& [age, entry] : newest_first) {
    total += bytes_under(entry);
    if (total > capacity_ && age_of(entry) > in_use_time)
      fs::rename(entry, to_delete.path() / entry.filename(), ignored);
  }
}

}  // namespace spanlab::build
