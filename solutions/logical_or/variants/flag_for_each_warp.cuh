// task: logical_or/shared_flag
// expect: passed
// A fixed grid strides over the input. Each warp has a flag, and the last thread looks at them all.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr unsigned warps = 6;

__global__ void search(const bool* in, std::size_t n, int* any) {
  __shared__ int flags[warps];
  if (threadIdx.x < warps) flags[threadIdx.x] = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    if (in[i]) atomicOr(&flags[threadIdx.x / 32], 1);
  }
  __syncthreads();
  if (threadIdx.x + 1 < blockDim.x) return;
  for (const int flag : flags) {
    if (flag == 0) continue;
    *any = 1;
    return;
  }
}

void shared_flag(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemset(any, 0, sizeof(*any));
  search<<<50, 32 * warps>>>(in, n, any);
}

}  // namespace logical_or
