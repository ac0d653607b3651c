/// @file
/// Renders what `spanlab run` found for a terminal.
#pragma once

#include <string>
#include <string_view>

#include "report/text.hpp"
#include "result/program_run.hpp"

namespace spanlab::report {

/// Returns each kernel's counts, then the findings, then a summary line. `subject` names the program.
std::string render_program_run(std::string_view subject, const result::ProgramRun& run, const Style& style);

}  // namespace spanlab::report
