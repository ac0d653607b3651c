#pragma once

#include <spanlab/assignment.cuh>

namespace plain {

inline void blend(float a, const float* x, int n, const double* weights, double* out) { spanlab::not_attempted(); }

}  // namespace plain
