/// @file
/// Finds the lines that have the cost which broke a contract.
#pragma once

#include <string_view>
#include <vector>

#include "observers/observation.hpp"

namespace spanlab::emulated {

/// Returns up to three lines that add most to the first measure in `counted`, the left side of an upper bound. Each
/// role gives the line's share. `seen` has counts by line, with its host code placed.
std::vector<observers::Location> costly_lines(std::string_view counted, const observers::Observation& seen);

}  // namespace spanlab::emulated
