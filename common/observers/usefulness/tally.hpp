/// @file
/// Turns the events that reached an output into counts.
#pragma once

#include <span>

#include "observers/useful_counts.hpp"
#include "observers/usefulness/value_graph.hpp"

namespace spanlab::observers {

UsefulCounts tally(std::span<const Event> events, std::span<const ValueGraph::Launch> launches);

}  // namespace spanlab::observers
