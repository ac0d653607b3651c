/// @file
/// Renders a result for a terminal.
#pragma once

#include <span>
#include <string>

#include "report/finding.hpp"
#include "report/text.hpp"
#include "result/result.hpp"

namespace spanlab::report {

/// Returns a table of those `measures` whose count is not zero, three to a row.
std::string render_counts(const observers::Counts& counts, std::span<const observers::Measure> measures);

/// Returns one task's findings. `in_full` adds its tables: measured times, the clauses that were kept, and counts.
std::string render_task(const result::TaskResult& task, bool in_full, const Style& style);

/// Returns what is wrong with any answers, then a row for each task and question, and the total.
std::string render_summary(const result::Result& result, const Style& style);

/// Returns all that `check` prints: failures first, and the scores last. A task's tables come only with `details`, for
/// one case, or if it is the only task and has passed.
std::string render_check(const result::Result& result, bool details, const Style& style);

}  // namespace spanlab::report
