/// @file
/// Reads what a Moodle worksheet says of lateness, deadlines and teams. Its words differ in every language, so this
/// goes by the order of the columns and the form of their values.
#pragma once

#include <cstddef>
#include <vector>

#include "classroom/roster/roster.hpp"

namespace spanlab::roster {

/// Fills in each entry's time, lateness and deadline, and adds a warning for what cannot be read.
void read_lateness(Roster& roster);

/// Returns the columns that may hold the names of teams, in a worksheet that has no known heading for them.
std::vector<std::size_t> possible_team_columns(const Roster& roster);

}  // namespace spanlab::roster
