/// @file
/// Renders a task's counts and times over a sweep as tables for a terminal.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "observers/counts.hpp"
#include "report/text.hpp"
#include "result/result.hpp"

namespace spanlab::report {

/// Returns a table with a row for each cost and a column for each measure, or nothing if there is no cost.
std::string render_costs(std::span<const result::Cost> costs, std::span<const observers::Measure> columns,
                         const Style& style);

/// Returns a table of the measured times, the floor and the peers, with footnotes, or nothing if none was measured.
std::string render_timings(std::span<const result::Timing> timings, const Style& style);

enum class Detail : std::uint8_t {
  every_size,
  largest_size,  ///< of each input
};

/// Returns promised, counted, predicted and measured side by side in 100 columns, or nothing if there is no time.
std::string render_columns(const result::Result& result, const result::TaskResult& task, Detail detail,
                           const Style& style);

/// Returns all that `bench` shows of one task: its findings, contract, counts and times.
std::string render_bench(const result::Result& result, const result::TaskResult& task, const Style& style);

}  // namespace spanlab::report
