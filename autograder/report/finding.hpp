/// @file
/// Renders a finding for a terminal. It starts with `path:line: error:`, as a compiler's does, so editors jump to it.
#pragma once

#include <string>
#include <string_view>

#include "report/text.hpp"
#include "result/result.hpp"

namespace spanlab::report {

/// Returns the heading, the source lines, the details and the advice. A finding with no line is placed in `file`.
std::string render_finding(std::string_view file, const result::Finding& finding, const Style& style);

/// Does the same for a task's finding, whose lines get the path of the task's file. One with no line there is placed
/// at the task's function. `more` goes between the details and the advice.
std::string render_finding(const result::TaskResult& task, const result::Finding& finding, const Style& style,
                           std::string_view more = {});

/// Returns the path of the task's file. If the result has none, it is the one in a student's copy of the course.
std::string path_of(const result::TaskResult& task);

}  // namespace spanlab::report
