/// @file
/// The text of the stylesheet and the scripts beside this file.
#pragma once

#include <string_view>

namespace spanlab::report::trace_files {

extern const std::string_view style;
extern const std::string_view script;

}  // namespace spanlab::report::trace_files
