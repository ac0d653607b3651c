/// @file
/// Temporary folders, and whole files. The functions throw std::system_error, naming the path.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/process/descriptor.hpp"

namespace spanlab {

/// A new private folder, which the destructor removes with its contents. It is locked while it lives, so that
/// remove_abandoned_folders() can tell when its process was killed.
class TempFolder {
 public:
  explicit TempFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  process::Descriptor lock_;
};

/// Removes the temporary folders that this user's killed processes on this host have left in `parent`.
void remove_abandoned_folders(const std::filesystem::path& parent);

std::string read_file(const std::filesystem::path& file);
/// Creates the parent folders if they are missing.
void write_file(const std::filesystem::path& file, std::string_view text);

/// Replaces a file in one step, by way of a draft in `drafts`, which must be on the same file system.
void replace_file(const std::filesystem::path& file, std::string_view text, const std::filesystem::path& drafts);

/// Throws InputError unless the file could be written. Call it before the work, so that none is lost.
void require_writable(const std::filesystem::path& file);

/// Returns whether `path` is `folder` or lies below it, as they are spelled.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Returns the path from the working folder if the file lies below it, and else the whole path.
std::filesystem::path shortest_path(const std::filesystem::path& file);

/// Searches PATH, as a shell does. A name with a slash is only checked.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// Returns nothing if the variable is unset or empty.
std::optional<std::string> environment_variable(const char* name);

}  // namespace spanlab
