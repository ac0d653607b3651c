/// @file
/// Reads a manifest's [[comparison]] tables.
#pragma once

#include <vector>

#include "course/assignment.hpp"
#include "course/table_reader.hpp"

namespace spanlab::course {

/// Needs the tasks and benches. Leaves out disabled tasks, and a comparison that they leave with under two tasks.
std::vector<Comparison> read_comparisons(const TableReader& manifest, const Assignment& assignment);

}  // namespace spanlab::course
