/// @file
/// What the kernel says of a running process. Each answer is zero or false if it cannot be had.
#pragma once

#include <sys/types.h>

#include "process/child.hpp"

namespace spanlab::process {

Seconds cpu_time_of(pid_t id);
/// Its descendants' too: a compiler's driver is small, and the compiler is not.
std::size_t resident_bytes_of(pid_t id);
bool is_asleep(pid_t id);

}  // namespace spanlab::process
