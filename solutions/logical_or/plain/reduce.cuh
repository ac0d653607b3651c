// Divergence: the tree's working threads are spread over every warp.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, int* any) {
  __shared__ int tree[512];
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  tree[threadIdx.x] = i < n && in[i];
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    __syncthreads();
    if (threadIdx.x % (2 * distance) == 0) tree[threadIdx.x] |= tree[threadIdx.x + distance];
  }
  if (threadIdx.x == 0 && tree[0] != 0) atomicOr(any, 1);
}

inline void reduce(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(int));
  search<<<n / 512 + 1, 512>>>(in, n, any);
}

}  // namespace logical_or
