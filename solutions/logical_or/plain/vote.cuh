// Starting blocks: each is one warp, with a byte a thread.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, int* any) {
  const std::size_t i = std::size_t{blockIdx.x} * 32 + threadIdx.x;
  if (__any_sync(0xffffffffU, i < n && in[i]) && threadIdx.x == 0) *any = 1;
}

inline void vote(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(int));
  search<<<n / 32 + 1, 32>>>(in, n, any);
}

}  // namespace logical_or
