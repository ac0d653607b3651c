// A capped grid strides over the input. Trues set a shared flag, and thread 0 writes it out.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void flag_kernel(const bool* in, std::size_t n, int* any) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    if (in[i]) flag = 1;
  }
  __syncthreads();
  if (threadIdx.x == 0 && flag) atomicOr(any, 1);
}

void shared_flag(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  cudaMemset(any, 0, sizeof(int));
  if (n == 0) return;
  int blocks = (int)std::min<std::size_t>((n + 255) / 256, 1024);
  flag_kernel<<<blocks, 256>>>(in, n, any);
}

}  // namespace logical_or
