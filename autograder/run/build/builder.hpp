/// @file
/// Builds programs and libraries. The files are compiled separately and in parallel, and the results are cached.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "observers/finding.hpp"
#include "run/build/cache.hpp"
#include "run/build/kit.hpp"
#include "run/build/toolchain.hpp"
#include "support/process/sandbox.hpp"

namespace spanlab::build {

/// The kit's include folder is always on the path.
struct Sources {
  std::vector<std::filesystem::path> files;  ///< nvcc compiles .cu; the host compiler .cpp, .cc, .cxx and .c
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::string> defines;     ///< "NAME" or "NAME=value"
  std::vector<std::string> nvcc_flags;  ///< added for .cu files
  /// These follow the objects. If one is the path of a file, the file's contents become part of the cache key.
  std::vector<std::string> link_flags;
  /// A submission is built in the Builder's sandbox, under tighter limits, and without SPANLAB_EMULATED. It can include
  /// what lies beside its `files`, in its `include_folders` or in `readable`, and the kit's and the compilers' headers.
  bool is_submission = false;
  std::vector<std::filesystem::path> readable;
  /// The text of a file that is sure to build in the place of `files`, with the same flags. If it is empty, a small
  /// program is used.
  std::string known_good;
  /// For the emulator, each is tried until one builds; elsewhere the first is used. "" is the compilers' own default.
  std::vector<std::string> standards{"c++20"};
  std::vector<std::string> preprocessor_flags;  ///< for every compiler, after `defines`
  std::vector<std::string> host_flags;          ///< for the host compiler, under nvcc and when it links too
  bool are_all_cuda = false;                    ///< nvcc compiles every file, whatever its name
  bool links_device_code = false;               ///< for the emulator: device code may call into other files
};

/// Returns why these files cannot be given to a compiler, if so. A Builder throws it as std::invalid_argument.
std::optional<std::string> problem_with(const Sources& sources);

/// How a build failed. The later the value, the more doubt there is that the sources are at fault.
enum class Failure : std::uint8_t {
  none,
  rejected,   ///< a compiler found an ordinary error in a line
  exhausted,  ///< it went past one of the kit's limits
  unclear,    ///< a fatal error, a linker's error or a stall, all of which a machine can cause too
};

struct Build {
  std::filesystem::path output;  ///< in the cache; empty if the build failed
  /// `compile` errors and warnings, with the errors first. A failed build has at least one error, which is
  /// `unsupported` if the fault is the kit's limit and not the source's.
  std::vector<observers::Finding> findings;
  std::string log;                             ///< all that the compilers said
  std::vector<std::filesystem::path> headers;  ///< every file that was included; canonical
  /// For a submission built for a GPU: the files that its device code came from, which are fewer than `headers`.
  std::vector<std::string> device_sources;
  process::Sandbox sandbox;  ///< where `output` must run, and whatever reads it
  Failure failure = Failure::none;

  [[nodiscard]] bool succeeded() const { return !output.empty(); }
};

/// One .cu file's device code.
struct DeviceCode {
  std::filesystem::path optimised_ptx;
  std::filesystem::path debug_ptx;  ///< empty if not asked for
  std::filesystem::path resources;  ///< what ptxas says of each kernel
};

/// `output` is a program linked with the stand-in runtime. emulated::EmulatedProgram runs it.
struct EmulatedBuild : Build {
  std::vector<DeviceCode> modules;
  bool modules_are_linked = false;  ///< the program then registers them all as one
  std::filesystem::path emulator;
  std::vector<std::string> library_folders;  ///< lines under these are not the user's. Add to it before running
};

enum class HostOutput : std::uint8_t { executable, shared_library };
enum class DebugPtx : std::uint8_t { wanted, not_wanted };

/// Several threads may use one Builder. A fault in the sources is a finding, and a fault of the machine throws. Before
/// a failure is blamed on the sources, a known good file is built under the same conditions.
class Builder {
 public:
  explicit Builder(Kit kit = find_kit(), Toolchain toolchain = find_toolchain(), Cache cache = Cache{});

  /// From now on, submissions are built and run in the sandbox that `choice`, a value of `--sandbox`, stands for. Pass
  /// the course, the submissions and the output as `secrets`. See choose_sandbox(), which may throw.
  void confine(std::string_view choice, std::vector<std::filesystem::path> secrets = {});

  /// Builds for sm_90, and defines SPANLAB_EMULATED unless the sources are a submission.
  [[nodiscard]] EmulatedBuild for_emulator(const Sources& sources, DebugPtx debug = DebugPtx::wanted) const;
  /// Builds optimised code with line information and the real runtime. `architecture` is 90 for sm_90.
  [[nodiscard]] Build for_gpu(const Sources& sources, unsigned architecture) const;
  /// Builds host code only, such as an assignment's cases and oracle.
  [[nodiscard]] Build for_host(const Sources& sources, HostOutput output) const;

  /// Throws MachineFault unless a small CUDA program can be built now, in the way that a submission would be.
  void require_working() const;
  /// Returns a builder that also finds the entries of this one's cache, and keeps its own in `folder`.
  [[nodiscard]] Builder with_overlay(const std::filesystem::path& folder) const;

  [[nodiscard]] const Kit& kit() const { return kit_; }
  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  [[nodiscard]] const Cache& cache() const { return cache_; }
  [[nodiscard]] const process::Sandbox& sandbox() const { return sandbox_; }

 private:
  Kit kit_;
  Toolchain toolchain_;
  Cache cache_;
  process::Sandbox sandbox_;
};

}  // namespace spanlab::build
