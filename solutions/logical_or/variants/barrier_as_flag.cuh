// task: logical_or/shared_flag
// expect: passed
// The barrier itself gathers the flag, and every block writes, whatever it saw.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, int* any) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int count = __syncthreads_count(i < n && in[i]);
  if (threadIdx.x == blockDim.x - 1) atomicMax(any, min(count, 1));
}

void shared_flag(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemset(any, 0, sizeof(*any));
  search<<<n / 1024 + 1, 1024>>>(in, n, any);
}

}  // namespace logical_or
