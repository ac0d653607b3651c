/// @file
/// Renders costs by line for a terminal, and names their columns for the page too.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "report/text.hpp"
#include "result/program_run.hpp"

namespace spanlab::report {

struct LineMeasure {
  std::string_view heading;
  std::uint64_t result::LineCost::* field;
};

constexpr std::array<LineMeasure, 5> line_measures{{{"warp instructions", &result::LineCost::warp_instructions},
                                                    {"work", &result::LineCost::work},
                                                    {"sectors", &result::LineCost::sectors},
                                                    {"bank conflicts", &result::LineCost::bank_conflicts},
                                                    {"contention", &result::LineCost::contention}}};

/// Returns a table of the `most` costliest lines, in the order given, or nothing if no line is the user's. A measure
/// that is zero on all of them has no column.
std::string render_line_costs(std::span<const result::PlacedCost> lines, std::size_t most, const Style& style);

/// Returns the same for one case of a task.
std::string render_line_costs(const result::TaskResult& task, const result::LineCosts& costs, const Style& style);

}  // namespace spanlab::report
