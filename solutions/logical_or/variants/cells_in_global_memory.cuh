// task: logical_or/striped
// expect: passed
// The whole grid shares 32 cells, and a second launch reduces them.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void mark(const bool* in, std::size_t n, int* cells) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n && in[i]) cells[i % 32] = 1;
}

__global__ void gather(const int* cells, int* any) {
  int found = cells[threadIdx.x];
  for (int bit = 1; bit < 32; bit *= 2) found |= __shfl_xor_sync(~0U, found, bit);
  *any = found;
}

void striped(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  int* cells = workspace.alloc<int>(32);
  cudaMemset(cells, 0, 32 * sizeof(int));
  mark<<<n / 512 + 1, 512>>>(in, n, cells);
  gather<<<1, 32>>>(cells, any);
}

}  // namespace logical_or
