/// @file
/// Renders a result as one HTML file that works offline.
#pragma once

#include <string>

#include "result/result.hpp"

namespace spanlab::report {

struct PageOptions {
  std::string title;  ///< such as a student's name; by default, the assignments'
  std::string note;   ///< a paragraph under the title, such as what a late penalty took
};

/// Returns the page. Without gnuplot it has tables but no plots. Any thread may call it.
std::string render_html(const result::Result& result, const PageOptions& options = {});

}  // namespace spanlab::report
