/// @file
/// `check --watch`: grades one person's files again whenever one of them is saved.
#pragma once

#include <functional>

#include "grading/own_files.hpp"

namespace spanlab::pipeline {

/// Grades and calls `present`, at once and after each save, until a signal ends the process. Only tasks whose files
/// have changed run again. It throws like grade_own_files() in the first round; later errors are printed.
[[noreturn]] void watch_own_files(const OwnRequest& request, const std::function<void(const result::Result&)>& present);

}  // namespace spanlab::pipeline
