/// @file
/// Starts a process from a Command. Only Child uses it.
#pragma once

#include <sys/types.h>

#include "support/process/child.hpp"

namespace spanlab::process {

struct Spawned {
  pid_t id = 0;
  bool leads_group = false;
  Descriptor output;  ///< a pipe that never blocks; closed if the stream is not captured
  Descriptor errors;
};

Spawned spawn(const Command& command);

/// Has the kernel end a process, and each that it starts later, a little after `total` seconds of CPU time. This backs
/// up the parent's own watch, which does not see what happens while it is busy. An `id` of 0 means the caller.
void limit_cpu_time(pid_t id, Seconds total);

}  // namespace spanlab::process
