/// @file
/// Renders a result for a terminal.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/text.hpp"
#include "result/result.hpp"

namespace spanlab::report {

/// Returns a heading with `subject` (a task or a program), then the source lines, the details and the advice.
std::string render_finding(std::string_view subject, const result::Finding& finding, const Style& style);

/// Returns a table of those `measures` whose count is not zero, three to a row.
std::string render_counts(const observers::Counts& counts, std::span<const observers::Measure> measures);

/// Returns one task's findings and figures. `in_full` adds the tables of the contract's clauses that were kept.
std::string render_task(const result::TaskResult& task, bool in_full, const Style& style);

/// Returns what is wrong with any answers, then a row for each task and question, and the total.
std::string render_summary(const result::Result& result, const Style& style);

}  // namespace spanlab::report
