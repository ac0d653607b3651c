/// @file
/// Turns the death of the student's process into a finding.
#pragma once

#include <optional>

#include "observers/finding.hpp"
#include "runtime/control.hpp"
#include "runtime/descriptors.hpp"
#include "support/process/child.hpp"

namespace spanlab::emulated {

/// Returns nothing for a plain exit. `record` is what the process noted as it crashed, and `address` is the emulator's
/// description of the address in that record. The caller adds the source line.
std::optional<observers::Finding> explain_death(const process::Exit& exit, const process::Limits& limits,
                                                const runtime::CrashRecord& record,
                                                const runtime::order::DescribeAddress::Answer& address);

}  // namespace spanlab::emulated
