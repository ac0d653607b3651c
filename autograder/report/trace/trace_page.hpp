/// @file
/// Renders a trace, alone or inside the report. The scripts beside this file draw it in the browser.
#pragma once

#include <string>
#include <string_view>

#include "report/html.hpp"

namespace spanlab::report {

/// Returns the place in which trace_script() draws a trace. `data` is as in result::TaskResult::trace, and may be
/// anything: it never becomes markup.
Html trace_viewer(std::string_view data);

/// Returns the script for a page with one or more viewers.
std::string trace_script();

/// Returns a page that holds one trace, and works offline.
std::string render_trace_page(std::string_view title, std::string_view data);

}  // namespace spanlab::report
