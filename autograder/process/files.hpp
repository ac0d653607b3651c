/// @file
/// Temporary folders, and whole files. All throw std::system_error, naming the path.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace spanlab::process {

/// A new private folder, removed with all that it holds.
class TempFolder {
 public:
  explicit TempFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& file);
/// Makes the folders that lead to it.
void write_file(const std::filesystem::path& file, std::string_view text);

/// Searches PATH, as a shell does. A name with a slash is only checked.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// Nothing if the variable is unset or empty.
std::optional<std::string> environment_variable(const char* name);

}  // namespace spanlab::process
