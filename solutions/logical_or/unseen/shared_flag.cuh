// A grid-stride loop raises one flag in shared memory, and thread 0 passes it on to the answer.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void flag_kernel(const bool* __restrict__ in, std::size_t n, int* any) {
  __shared__ bool found;
  if (threadIdx.x == 0) found = false;
  __syncthreads();

  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    if (in[i]) found = true;
  }
  __syncthreads();

  if (threadIdx.x == 0 && found) *any = 1;
}

void shared_flag(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  cudaMemsetAsync(any, 0, sizeof(int));
  if (n == 0) return;
  const std::size_t needed = (n + 383) / 384;
  const unsigned blocks = needed < 512 ? needed : 512;
  flag_kernel<<<blocks, 384>>>(in, n, any);
}

}  // namespace logical_or
