/// @file
/// `spanlab pack`: chooses the files and the name of the zip to hand in, and warns of what would cost points.
#pragma once

#include "grading/selection.hpp"
#include "report/text.hpp"

namespace spanlab::intake {

/// `out` is a zip's name, a folder, or empty. Returns what to tell the student.
std::string pack_selection(const pipeline::Selection& selection, const std::string& out, const report::Style& style);

}  // namespace spanlab::intake
