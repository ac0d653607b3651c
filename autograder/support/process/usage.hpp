/// @file
/// What the kernel says of a running process. Each answer is zero or false if it cannot be had.
#pragma once

#include <sys/types.h>

#include "support/process/child.hpp"

namespace spanlab::process {

/// Covers a process and its descendants, because a compiler's driver is small but the compiler that it starts is not.
struct Usage {
  Seconds cpu_time{};  ///< of those that have ended, too
  std::size_t resident_bytes = 0;
  std::size_t threads = 0;
  bool is_asleep = true;    ///< all wait for something other than a processor
  bool is_stopped = false;  ///< one of them waits for SIGCONT
  bool is_complete = true;  ///< false on a kernel that does not list children
};

Usage usage_of(pid_t id);

/// Returns the time of the process without its descendants, to the nanosecond.
Seconds cpu_time_of(pid_t id);

/// Returns the space that a folder's files take, each at least one block. It stops counting once past `enough`.
std::size_t bytes_in(const std::filesystem::path& folder, std::size_t enough);

}  // namespace spanlab::process
