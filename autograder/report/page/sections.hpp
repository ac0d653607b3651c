/// @file
/// The parts of the report. Each is empty if the result has nothing for it.
#pragma once

#include <string>

#include "report/html.hpp"
#include "report/page/gallery.hpp"
#include "result/result.hpp"

namespace spanlab::report {

/// Returns the plots of time, the four columns, and the machine model's terms.
Html times_section(const result::Result& result, const result::TaskResult& task, Gallery& gallery);
/// Returns one roofline with all the tasks whose problem has arithmetic.
Html roofline_section(const result::Result& result, Gallery& gallery);
Html contract_section(const result::TaskResult& task, Gallery& gallery);
Html comparison_section(const result::Comparison& comparison, Gallery& gallery);

/// `anchor` is the id of the task's section. The ids of its source lines start with it, and its findings link to them.
Html findings_section(const result::TaskResult& task, const std::string& anchor);
Html figures_section(const result::TaskResult& task);
Html source_section(const result::TaskResult& task, const std::string& anchor);

inline Html small_print(const Html& content) { return element("p", {{"class", "small faint"}}, content); }

}  // namespace spanlab::report
