/// @file
/// Looks in a recording for what was not done at all.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "observers/replay/decisions.hpp"

namespace spanlab::traced {

/// Returns the nearest cell of the same array that a kernel wrote, as it is at the end, with its writer.
std::optional<std::pair<replay::Place, replay::Act>> written_neighbour(const replay::Replay& replay,
                                                                       replay::Place place, std::uint32_t cell_bytes);

struct UnreadInput {
  replay::Place place;
  replay::Act neighbours_reader;  ///< who read the byte before it, or else the first one after it
};

/// Returns the first byte of an input that nothing read. Returns nothing unless all of the run was recorded.
std::optional<UnreadInput> first_unread_input(const replay::Replay& replay);

/// Returns the decisions that kept every thread from a store or an atomic of the user's: for each, the innermost one,
/// as the first thread took it.
std::vector<replay::Decision> decisions_against_unused_writes(const replay::Replay& replay);

/// Returns the lines of `source`, from 1, that launch a kernel which never ran.
std::vector<std::uint32_t> idle_launch_lines(const replay::Recording& recording, std::string_view source);

}  // namespace spanlab::traced
