/// @file
/// Says which sandboxes this kernel offers, without any of the kit's sandbox code. A test may skip only what the kernel
/// lacks, so that a broken sandbox fails.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include "support/files.hpp"
#include "support/process/child.hpp"

namespace spanlab {

/// `name` is "bubblewrap" or "landlock".
inline bool kernel_offers(std::string_view name) {
  constexpr unsigned ask_for_version = 1;
  if (name == "landlock") return syscall(SYS_landlock_create_ruleset, nullptr, 0, ask_for_version) >= 1;
  return find_program("bwrap") && process::run({.program = "bwrap",
                                                .arguments = {"--unshare-pid", "--unshare-net", "--unshare-ipc",
                                                              "--ro-bind", "/", "/", "--proc", "/proc", "true"}})
                                      .succeeded();
}

}  // namespace spanlab
