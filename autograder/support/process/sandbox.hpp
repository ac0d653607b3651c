/// @file
/// What an untrusted child may see and do. docs/sandbox.md has the whole policy.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace spanlab::process {

/// A way to confine children on this machine. The default one confines nothing.
struct Sandbox {
  enum class Kind : std::uint8_t { none, bubblewrap, landlock };

  Kind kind = Kind::none;
  std::filesystem::path helper;               ///< spanlab-confine
  std::vector<std::filesystem::path> system;  ///< the compilers and shared libraries, which every child may read

  [[nodiscard]] bool confines() const { return kind != Kind::none; }
  /// Returns the name that `--sandbox` takes and a result records.
  [[nodiscard]] std::string name() const;
};

enum class Role : std::uint8_t {
  compiler,    ///< may start other programs
  program,     ///< may start only threads
  gpu_program  ///< likewise, and may use the NVIDIA driver
};

/// The child has no network and can signal nobody else. It reads the sandbox's `system`, its own program and
/// `readable`. It writes only in the folder where it starts, which is a temporary one if its Command names none.
struct Confinement {
  Sandbox sandbox;
  Role role = Role::program;
  std::vector<std::filesystem::path> readable;  ///< files, or folders with all that they hold
};

}  // namespace spanlab::process
