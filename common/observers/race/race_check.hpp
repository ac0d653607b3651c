/// @file
/// Finds data races by happens-before, whatever order the threads happened to run in.
#pragma once

#include <memory>

#include "emulator/observer.hpp"
#include "observers/finding_list.hpp"

namespace spanlab::observers {

std::unique_ptr<emulator::Observer> make_race_check(FindingList& findings);

}  // namespace spanlab::observers
