/// @file
/// Renders a result as a table for a spreadsheet. docs/report.md lists the columns.
#pragma once

#include <string>

#include "result/result.hpp"

namespace spanlab::report {

/// Returns a row for each task and case, or one row for a task with no case. An unknown value is empty, never 0.
std::string render_csv(const result::Result& result);

}  // namespace spanlab::report
