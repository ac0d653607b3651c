/// @file
/// Tells the emulator when host code touches managed or pinned memory that it has closed. See HostRaces.
#pragma once

#include <cstdint>

#include "runtime/stand_in/crash.hpp"

namespace spanlab::runtime {

AfterFault report_touch(std::uint64_t address, bool is_write);
void report_end_of_touch();

}  // namespace spanlab::runtime
