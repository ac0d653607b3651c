// Atomics: one on the answer for every true element.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, int* any) {
  const std::size_t i = std::size_t{blockIdx.x} * 512 + threadIdx.x;
  if (i < n && in[i]) atomicMax(any, 1);
}

inline void scatter(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(int));
  search<<<n / 512 + 1, 512>>>(in, n, any);
}

}  // namespace logical_or
