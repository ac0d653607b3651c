// A thread that sees a true among its eight elements marks its lane's cell. The first warp folds the 32 cells in place.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr unsigned kBlock = 256;
constexpr unsigned kPerThread = 8;

__global__ void striped_kernel(const bool* in, unsigned n, int* any) {
  __shared__ int cells[32];
  const unsigned t = threadIdx.x;
  if (t < 32) cells[t] = 0;
  __syncthreads();

  bool seen = false;
  for (unsigned k = 0; k < kPerThread; ++k) {
    const unsigned i = (blockIdx.x * kPerThread + k) * kBlock + t;
    if (i < n) seen |= in[i];
  }
  if (seen) cells[t % 32] = 1;
  __syncthreads();

  if (t >= 32) return;
  for (unsigned s = 16; s > 0; s /= 2) {
    if (t < s) cells[t] |= cells[t + s];
    __syncwarp();
  }
  if (t == 0 && cells[0]) *any = 1;
}

void striped(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  cudaMemset(any, 0, sizeof(int));
  const unsigned blocks = (n + kBlock * kPerThread - 1) / (kBlock * kPerThread);
  if (blocks > 0) striped_kernel<<<blocks, kBlock>>>(in, n, any);
}

}  // namespace logical_or
