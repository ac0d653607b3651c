/// @file
/// Packs each student's report and comment in the form in which their platform hands it back.
#pragma once

#include "classroom/gradebook/people.hpp"

namespace spanlab::gradebook {

/// Writes feedback.zip from the reports and results in the book's folder, and notes whom it cannot reach.
void pack_feedback(const Class& setup, Gradebook& book);

}  // namespace spanlab::gradebook
