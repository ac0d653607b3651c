/// @file
/// The grader's side of one confined child. Only Child and the choice of a sandbox use it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <vector>

#include "support/files.hpp"
#include "support/process/child.hpp"

namespace spanlab::process {

/// Returns each symbolic link on the way to a file, and then its real path, or nothing if there is no such file. In
/// Sandbox::system a link is only kept in place: it does not make its target readable.
std::vector<std::filesystem::path> route_to(const std::filesystem::path& path);

class SandboxedChild {
 public:
  /// Throws std::system_error if the program, or bubblewrap, is missing.
  explicit SandboxedChild(const Command& command);

  /// Returns what to start in the command's place: spanlab-confine, perhaps inside bubblewrap.
  [[nodiscard]] const Command& launcher() const { return launcher_; }
  [[nodiscard]] const std::filesystem::path& scratch() const { return launcher_.folder; }

  /// Call it once the launcher is started. Returns the id of the confined process, or nothing if the launcher ended
  /// without a report. Throws std::system_error if a restriction could not be applied.
  std::optional<pid_t> await_start();
  /// Ends the confined process and all that it started, if they are still running. Returns its own wait status, which
  /// bubblewrap's would hide, or nothing if the launcher was killed.
  std::optional<int> finish() const;

 private:
  std::optional<TempFolder> temporary_;
  std::filesystem::path program_;
  SocketPair reports_;
  Command launcher_;
};

}  // namespace spanlab::process
