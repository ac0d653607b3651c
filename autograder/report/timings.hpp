/// @file
/// A task's counts and times over a sweep, as tables for a terminal.
#pragma once

#include <span>
#include <string>

#include "observers/counts.hpp"
#include "report/text.hpp"
#include "result/result.hpp"

namespace spanlab::report {

/// A row for each cost, and a column for each of the measures. Empty if there is no cost.
std::string render_costs(std::span<const result::Cost> costs, std::span<const observers::Measure> columns,
                         const Style& style);

/// Each time beside the floor and the peers, with notes as footnotes. Empty if nothing was predicted or measured.
std::string render_timings(std::span<const result::Timing> timings, const Style& style);

}  // namespace spanlab::report
