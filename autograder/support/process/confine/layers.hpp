/// @file
/// The restrictions that a process puts on itself before it becomes a submission. None can be undone.
#pragma once

#include <cerrno>
#include <string>
#include <vector>

#include "support/process/sandbox.hpp"

namespace spanlab::process::confine {

/// Each restriction throws this if it cannot be applied.
struct Failure {
  const char* step;
  int error = errno;
};

/// Each path covers a file, or a folder and all below it. A path that does not exist is skipped.
struct FileRules {
  std::vector<std::string> readable;
  std::vector<std::string> devices;  ///< may be written too, but not made or removed
  std::vector<std::string> scratch;
};

/// Uses Landlock, so that no other file can be opened, made or removed, and no other process inspected.
void restrict_files(const FileRules& rules);

/// Uses seccomp, so that any system call that the role does not need fails with ENOSYS.
void restrict_system_calls(Role role);

}  // namespace spanlab::process::confine
