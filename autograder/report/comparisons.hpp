/// @file
/// Describes comparisons in words.
#pragma once

#include <string>
#include <vector>

#include "report/text.hpp"
#include "result/comparison.hpp"

namespace spanlab::report {

/// Summarises a comparison as one judge (the clock or a model) sees it.
struct JudgeSummary {
  std::string judge;
  std::string agreement;           ///< "7 of 9", for a model
  std::vector<std::string> lines;  ///< its crossovers, or that it has none; then its worst miss
};

/// Returns a summary for each judge that has two times to compare.
std::vector<JudgeSummary> summaries_of(const result::Comparison& comparison);

/// Returns a sentence that says where the clock's times come from, or nothing if there are none.
std::string clock_sentence(const result::Comparison& comparison);

std::string render_comparison(const result::Comparison& comparison, const Style& style);

}  // namespace spanlab::report
