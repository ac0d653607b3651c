/// @file
/// Keeps what a student handed in besides the files that are graded, for a person to read.
#pragma once

#include "classroom/intake/gatherer.hpp"

namespace spanlab::intake {

/// Copies them to the student's folder, and notes those that cannot be kept. Call it once the student's files are
/// chosen.
void keep_other_files(Student& student, const Gathered& gathered, const Request& request);

}  // namespace spanlab::intake
