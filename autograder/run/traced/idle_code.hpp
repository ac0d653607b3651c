/// @file
/// Finds lines of the user's that can have no effect, whatever the input. They often stand where something is missing.
#pragma once

#include <vector>

#include "observers/replay/replay.hpp"

namespace spanlab::traced {

/// Returns an act for each line that ran, and whose results no path through the code uses: a value that is never
/// needed, or a test or a loop with nothing in it.
std::vector<replay::Act> acts_without_effect(const replay::Replay& replay);

}  // namespace spanlab::traced
