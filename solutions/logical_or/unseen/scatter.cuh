// Clear the answer. Each thread then looks at four elements, a block apart, and stores 1 for every true.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr int BLOCK = 128;
constexpr int ITEMS = 4;

__global__ void scatter_kernel(const bool* in, int n, int* any) {
  int i = blockIdx.x * BLOCK * ITEMS + threadIdx.x;
  for (int k = 0; k < ITEMS; ++k, i += BLOCK) {
    if (i < n && in[i]) *any = 1;
  }
}

void scatter(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  cudaMemset(any, 0, sizeof(int));
  if (n == 0) return;
  int blocks = (n + BLOCK * ITEMS - 1) / (BLOCK * ITEMS);
  scatter_kernel<<<blocks, BLOCK>>>(in, static_cast<int>(n), any);
}

}  // namespace logical_or
