// task: logical_or/scatter
// expect: passed
// A thread has 16 neighbours and an atomic for each true, and a kernel clears the answer.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void clear(int* any) { *any = 0; }

__global__ void set(const bool* in, std::size_t n, int* any) {
  const std::size_t first = 16 * std::size_t{blockIdx.x * blockDim.x + threadIdx.x};
  for (std::size_t i = first; i < n && i < first + 16; ++i) {
    if (in[i]) atomicOr(any, 1);
  }
}

void scatter(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  clear<<<1, 1>>>(any);
  set<<<n / 2048 + 1, 128>>>(in, n, any);
}

}  // namespace logical_or
