/// @file
/// Adds a download to the submissions that a folder of grades has seen before.
#pragma once

#include "classroom/roster/roster.hpp"
#include "classroom/store/history.hpp"

namespace spanlab::store {

enum class Merge : std::uint8_t {
  whole_class,  ///< the download is the class. Whoever it lacks is left out, and everyone gets the run's seed
  update,       ///< everyone else stays as they are
};

/// Makes each of `handed_in` the latest attempt of its student, who is found by their id or else through the roster.
/// The roster may be null. `submissions` end up ordered by id.
void merge(std::vector<Submission>& submissions, std::vector<Attempt> handed_in, const roster::Roster* roster,
           Merge how);

}  // namespace spanlab::store
