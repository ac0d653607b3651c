/// @file
/// Compares each model's order of the variants with the clock's, and finds where the fastest variant changes.
#pragma once

#include "result/comparison.hpp"

namespace spanlab::compare {

/// Fills `models`, `crossovers` and `verdict` from `contests`, whose sizes must rise within each input.
void rank(result::Comparison& comparison);

}  // namespace spanlab::compare
