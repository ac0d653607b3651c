/// @file
/// The compilers that build submissions.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace spanlab::build {

constexpr const char* choose_other_compilers =
    "If nvcc does not support the host compiler, set CUDAHOSTCXX to one that it does, such as g++-12, or CUDACXX to "
    "another nvcc. `spanlab doctor` checks them";

struct Toolchain {
  std::filesystem::path nvcc;
  std::string nvcc_version;  ///< "13.0.88"
  std::filesystem::path host_compiler;
  std::string host_version;                            ///< "gcc version 12.2.0 (Debian 12.2.0-14)"
  std::vector<std::filesystem::path> include_folders;  ///< the toolkit's, CUB's and Thrust's among them; canonical
  /// These are `include_folders` and the host compiler's own, in every spelling that line tables may use.
  std::vector<std::string> library_folders;
  std::vector<std::filesystem::path> prefixes;  ///< the folders above each bin/ that the compilers run programs from
  std::vector<std::filesystem::path> link_folders;  ///< where nvcc looks for the toolkit's libraries
};

/// nvcc is $CUDACXX, else the one that the kit was configured with, else the one on PATH. The host compiler is
/// $CUDAHOSTCXX, else the one that built the kit, else g++ on PATH. Throws MachineFault, saying what to install.
Toolchain find_toolchain();

/// Returns the folder of one of the toolkit's shared libraries, such as "cublas", if it is installed.
std::optional<std::filesystem::path> folder_of_library(const Toolchain& toolchain, const std::string& name);

}  // namespace spanlab::build
