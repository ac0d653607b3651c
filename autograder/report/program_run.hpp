/// @file
/// Renders what `spanlab run` found for a terminal.
#pragma once

#include <string>
#include <string_view>

#include "report/text.hpp"
#include "result/program_run.hpp"

namespace spanlab::report {

/// Returns the findings, then each kernel's counts and costliest lines, then a summary line. `file` is the path of the
/// program's first source.
std::string render_program_run(std::string_view file, const result::ProgramRun& run, const Style& style);

}  // namespace spanlab::report
