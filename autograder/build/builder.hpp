/// @file
/// From sources to something that runs. Each file is compiled apart, in parallel, and cached.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "build/cache.hpp"
#include "build/kit.hpp"
#include "build/toolchain.hpp"
#include "observers/finding.hpp"

namespace spanlab::build {

/// C++20, with the kit's include folder always on the path.
struct Sources {
  std::vector<std::filesystem::path> files;  ///< nvcc compiles .cu; the host compiler .cpp, .cc, .cxx and .c
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::string> defines;     ///< "NAME" or "NAME=value"
  std::vector<std::string> nvcc_flags;  ///< added for .cu files
  std::vector<std::string> host_flags;  ///< added for the others
  /// Added after the objects. One that is the path of a file, such as a library of the kit, is keyed by its contents.
  std::vector<std::string> link_flags;
};

/// Why these files cannot even be given to a compiler, if so. A Builder throws that as std::invalid_argument.
std::optional<std::string> problem_with(const Sources& sources);

struct Build {
  std::filesystem::path output;  ///< in the cache; empty if the build failed
  /// `compile` errors and warnings, first first. A failed build has at least one error, which is `unsupported` if the
  /// fault is the kit's limit and not the source's.
  std::vector<observers::Finding> findings;
  std::string log;                             ///< all that the compilers said
  std::vector<std::filesystem::path> headers;  ///< every file that was included; canonical

  [[nodiscard]] bool succeeded() const { return !output.empty(); }
};

/// One .cu file's device code.
struct DeviceCode {
  std::filesystem::path optimised_ptx;
  std::filesystem::path debug_ptx;  ///< empty if not asked for
  std::filesystem::path resources;  ///< what ptxas says of each kernel
};

/// `output` is a program linked with the stand-in runtime. judge::EmulatedProgram runs it.
struct EmulatedBuild : Build {
  std::vector<DeviceCode> modules;
  std::filesystem::path emulator;
  std::vector<std::string> library_folders;  ///< lines under these are not the user's. Add to it before running
};

enum class HostOutput : std::uint8_t { executable, shared_library };
enum class DebugPtx : std::uint8_t { wanted, not_wanted };

/// Safe to use from several threads. A fault in the sources is a finding; a fault of the machine throws.
class Builder {
 public:
  explicit Builder(Kit kit = find_kit(), Toolchain toolchain = find_toolchain(), Cache cache = Cache{});

  /// For sm_90, with SPANLAB_EMULATED defined.
  [[nodiscard]] EmulatedBuild for_emulator(const Sources& sources, DebugPtx debug = DebugPtx::wanted) const;
  /// Optimised, with line information and the real runtime. `architecture` is 90 for sm_90.
  [[nodiscard]] Build for_gpu(const Sources& sources, unsigned architecture) const;
  /// Host code alone, such as an assignment's cases and oracle.
  [[nodiscard]] Build for_host(const Sources& sources, HostOutput output) const;

  [[nodiscard]] const Kit& kit() const { return kit_; }
  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  [[nodiscard]] const Cache& cache() const { return cache_; }

 private:
  Kit kit_;
  Toolchain toolchain_;
  Cache cache_;
};

}  // namespace spanlab::build
