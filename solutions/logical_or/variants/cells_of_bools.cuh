// task: logical_or/striped
// expect: passed
// A thread folds eight elements before it marks its cell. The cells are bools, reduced in shared memory.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, int* any) {
  extern __shared__ bool cells[];
  if (threadIdx.x < 32) cells[threadIdx.x] = false;
  __syncthreads();
  bool found = false;
  for (unsigned item = 0; item < 8; ++item) {
    const std::size_t i = (std::size_t{blockIdx.x} * 8 + item) * blockDim.x + threadIdx.x;
    found = found || (i < n && in[i]);
  }
  if (found) cells[threadIdx.x & 31] = true;
  for (unsigned half = 16; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) cells[threadIdx.x] |= cells[threadIdx.x + half];
  }
  if (threadIdx.x == 0 && cells[0]) atomicOr(any, 1);
}

void striped(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemset(any, 0, sizeof(*any));
  search<<<n / 512 + 1, 64, 32>>>(in, n, any);
}

}  // namespace logical_or
