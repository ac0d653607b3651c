/// @file
/// The kit's own files. A build tree is laid out like an installation.
#pragma once

#include <filesystem>
#include <string_view>

namespace spanlab::build {

/// Returns "0.1.0", or whichever release this is.
const char* kit_version();

struct Kit {
  std::filesystem::path prefix;

  [[nodiscard]] std::filesystem::path program(std::string_view name) const { return prefix / "libexec/spanlab" / name; }
  [[nodiscard]] std::filesystem::path library(std::string_view name) const { return prefix / "lib/spanlab" / name; }
  /// Holds include/, assignments/ and solutions/.
  [[nodiscard]] std::filesystem::path share() const { return prefix / "share/spanlab"; }
  [[nodiscard]] std::filesystem::path include() const { return share() / "include"; }
};

/// Returns the nearest folder above the running executable that holds share/spanlab, so that tests find it too. Throws
/// std::runtime_error if there is none.
Kit find_kit();

/// Returns the running program. Unlike the launcher, it installs and builds nothing.
inline std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace spanlab::build
