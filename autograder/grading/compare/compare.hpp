/// @file
/// Compares a result's times with what the course knows: the contract, the recorded references and other variants.
/// Nothing here runs a submission or changes a verdict.
#pragma once

#include "course/course.hpp"
#include "result/result.hpp"

namespace spanlab::compare {

/// Fills each task's `promised`, and its timings' `clauses` and, where nothing was measured, `reference`. Call it once
/// the predictions are in. A recording that cannot be read throws InputError.
void add_context(const course::Course& course, result::Result& result);

/// Adds each comparison in the manifests for which the result has the timings of at least one variant.
void add_comparisons(const course::Course& course, result::Result& result);

}  // namespace spanlab::compare
