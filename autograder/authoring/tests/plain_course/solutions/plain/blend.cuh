#pragma once

#include <spanlab/assignment.cuh>

namespace plain {

__global__ void mix(float a, const float* x, int n, const double* weights, double* out) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) out[i] = a * x[i] + weights[i % 2];
}

inline void blend(float a, const float* x, int n, const double* weights, double* out) {
  mix<<<n / 256 + 1, 256>>>(a, x, n, weights, out);
}

}  // namespace plain
