/// @file
/// Why the student's process died, as a finding.
#pragma once

#include <optional>

#include "observers/finding.hpp"
#include "process/child.hpp"
#include "runtime/control.hpp"
#include "runtime/descriptors.hpp"

namespace spanlab::judge {

/// Nothing for a plain exit. `record` is the process's own account, and `address` the emulator's of the address in it.
/// The caller adds the line.
std::optional<observers::Finding> explain_death(const process::Exit& exit, const process::Limits& limits,
                                                const runtime::CrashRecord& record,
                                                const runtime::order::DescribeAddress::Answer& address);

}  // namespace spanlab::judge
