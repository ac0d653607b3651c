/// @file
/// Finds the student's own line in a backtrace of their program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "observers/finding.hpp"
#include "run/build/builder.hpp"

namespace spanlab::emulated {

class HostLines {
 public:
  explicit HostLines(const build::EmulatedBuild& build)
      : program_(build.output), library_folders_(build.library_folders), sandbox_(build.sandbox) {}

  /// Looks up all new addresses in one run of addr2line, which saves time when there are many backtraces.
  void learn(std::span<const std::uint64_t> addresses);
  /// Returns a note if addr2line is missing or has failed, so that some findings lack their line.
  [[nodiscard]] const std::optional<observers::Finding>& failure() const { return failure_; }
  /// Returns the innermost line that is the user's, if there is one.
  std::optional<observers::Location> users_line(std::span<const std::uint64_t> backtrace);

 private:
  struct Frame {
    std::string function;
    observers::Location place;
  };

  std::filesystem::path program_;
  std::vector<std::string> library_folders_;
  process::Sandbox sandbox_;
  std::optional<observers::Finding> failure_;
  std::map<std::uint64_t, std::vector<Frame>> frames_;  ///< several where calls were inlined
};

}  // namespace spanlab::emulated
