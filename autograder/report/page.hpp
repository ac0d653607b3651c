/// @file
/// Renders a result as one HTML file that works offline.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "result/result.hpp"

namespace spanlab::report {

/// Is a total after the instructor's policy.
struct FinalScore {
  std::string whose;            ///< empty unless a group's members have different ones
  std::optional<double> score;  ///< nothing while it is undecided
  double max_score = 0;
};

struct PageOptions {
  std::string title;                            ///< such as a student's name; by default, the assignments'
  std::string note;                             ///< a paragraph under the title, such as what a late penalty took
  std::vector<FinalScore> totals;               ///< if given, they are shown in place of the result's own sum
  std::map<std::string, FinalScore> overrides;  ///< the same for tasks and questions, by id
};

/// Returns the id of the page's section on a task or a question, or "" if it has none.
std::string anchor_for(const result::Result& result, const std::string& id);

/// Returns the page. Without gnuplot it has tables but no plots. Any thread may call it.
std::string render_html(const result::Result& result, const PageOptions& options = {});

}  // namespace spanlab::report
