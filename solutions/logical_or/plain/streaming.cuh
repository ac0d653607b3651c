// Latency: a small fixed grid, and one byte in flight for each thread.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, int* any) {
  bool found = false;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) found |= in[i];
  if (found) atomicOr(any, 1);
}

inline void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(int));
  search<<<64, 128>>>(in, n, any);
}

}  // namespace logical_or
