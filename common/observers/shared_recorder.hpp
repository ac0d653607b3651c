/// @file
/// Records what a program keeps in shared memory, so that someone can be asked about it.
#pragma once

#include <memory>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/observation.hpp"

namespace spanlab::observers {

/// Follows block 0 of each kernel's first launch. At a barrier it adds the elements that the user's own code wrote
/// since the barrier before, up to a limit.
std::unique_ptr<emulator::Observer> make_shared_recorder(std::vector<SharedValue>& values);

}  // namespace spanlab::observers
