// Clear the answer, then one thread for each element writes 1 if it sees a true.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void scatter_kernel(const bool* in, int n, int* any) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i]) *any = 1;
}

void scatter(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  cudaMemset(any, 0, sizeof(int));
  if (n == 0) return;
  scatter_kernel<<<(n + 255) / 256, 256>>>(in, (int)n, any);
}

}  // namespace logical_or
