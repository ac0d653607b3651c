// task: logical_or/scatter
// expect: passed
// A grid of two dimensions, an early return, and a relaxed store through cuda::atomic_ref.
#pragma once

#include <cuda/atomic>

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void set(const bool* in, std::size_t n, int* any) {
  const std::size_t row = (std::size_t{blockIdx.y} * gridDim.x + blockIdx.x) * blockDim.y + threadIdx.y;
  const std::size_t i = row * blockDim.x + threadIdx.x;
  if (i >= n || !in[i]) return;
  cuda::atomic_ref<int, cuda::thread_scope_device>(*any).store(1, cuda::memory_order_relaxed);
}

void scatter(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  const int zero = 0;
  cudaMemcpy(any, &zero, sizeof(zero), cudaMemcpyHostToDevice);
  set<<<dim3(n / 512 + 1, 2), dim3(16, 16)>>>(in, n, any);
}

}  // namespace logical_or
