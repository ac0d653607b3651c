/// @file
/// Reads a manifest's [[bench]] tables.
#pragma once

#include "course/assignment.hpp"
#include "course/table_reader.hpp"

namespace spanlab::course {

/// `operators` are the table's own, which the caller has checked. Throws InputError.
Bench read_bench(const TableReader& table, const std::vector<Task>& tasks, std::vector<std::string> operators);

}  // namespace spanlab::course
