/// @file
/// Gives the work that one member of a group handed in to the others.
#pragma once

#include "classroom/roster/roster.hpp"

namespace spanlab::roster {

/// Moves missing members to their group's submission. Whoever handed in files is always graded on their own.
void share_within_groups(const Roster& roster, const std::vector<intake::Student>& students, Matching& matching);

}  // namespace spanlab::roster
