/// @file
/// Writes a zip file, entry by entry.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace spanlab {

/// The file appears, complete, on finish(). Without that call nothing is left, and an older file stays. Names are
/// UTF-8, with `/` between folders. All members throw std::runtime_error, naming the file.
class ZipWriter {
 public:
  /// Creates the parent folders if they are missing. Another `type`, such as ".tar.gz", writes that kind of archive.
  explicit ZipWriter(const std::filesystem::path& file, const std::string& type = ".zip");
  ~ZipWriter();

  void add(const std::string& name, std::string_view bytes, bool executable = false);
  /// Adds a file from disk, and keeps it executable if it is.
  void add_file(const std::string& name, const std::filesystem::path& file);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spanlab
