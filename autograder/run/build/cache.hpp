/// @file
/// Folders of build products, named by what they were made from. Many threads and processes may share one cache.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace spanlab::build {

struct NamedText {
  std::filesystem::path name;  ///< relative; may have folders
  std::string text;
};

class Cache {
 public:
  static constexpr std::uintmax_t default_capacity = std::uintmax_t{2} << 30;

  /// Returns $SPANLAB_CACHE, else $XDG_CACHE_HOME/spanlab, else ~/.cache/spanlab.
  static std::filesystem::path default_folder();

  explicit Cache(const std::filesystem::path& folder = default_folder(), std::uintmax_t capacity = default_capacity);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// Returns a cache in `folder` that also finds the entries of this one, and adds none to it.
  [[nodiscard]] Cache overlay(const std::filesystem::path& folder) const;

  /// Returns the entry's folder, which will not be evicted in the next hour. An entry whose files have changed since it
  /// was stored counts as missing, and is removed.
  [[nodiscard]] std::optional<std::filesystem::path> find(const std::string& key) const;
  /// Moves a folder, which must be under scratch(), into the cache. An intact entry that exists already is kept.
  [[nodiscard]] std::filesystem::path store(const std::string& key, const std::filesystem::path& filled) const;
  /// Returns the entry. If it is missing, stores what `fill` writes into an empty folder.
  std::filesystem::path find_or_make(const std::string& key,
                                     const std::function<void(const std::filesystem::path&)>& fill) const;
  /// Returns the place for temporary folders that may become entries.
  [[nodiscard]] std::filesystem::path scratch() const;

  /// Returns a folder that holds exactly these files, and is always the same for the same files. Build a copy of a
  /// submission from here, because a source's path is part of its key.
  [[nodiscard]] std::filesystem::path stage(const std::vector<NamedText>& files) const;

  /// Returns the path of a small file that, unlike an entry, may be rewritten. It is evicted like an entry.
  [[nodiscard]] std::filesystem::path note(const std::string& key) const;

  /// Evicts the entries used longest ago until the rest fit. store() calls it now and then.
  void trim() const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path below_;  ///< the folder of the cache that this one overlays, if any
  std::uintmax_t capacity_;
};

}  // namespace spanlab::build
