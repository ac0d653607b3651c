// Each thread checks four elements and marks its lane's shared cell. Warp 0 ORs the cells with shuffles.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr int THREADS = 1024;
constexpr int ITEMS = 4;

__global__ void striped_kernel(const bool* in, int n, int* any) {
  __shared__ int cells[32];
  int tid = threadIdx.x;
  if (tid < 32) cells[tid] = 0;
  __syncthreads();
  for (int k = 0; k < ITEMS; k++) {
    int i = (blockIdx.x * ITEMS + k) * THREADS + tid;
    if (i < n && in[i]) cells[tid & 31] = 1;
  }
  __syncthreads();
  if (tid < 32) {
    int v = cells[tid];
    for (int d = 16; d > 0; d >>= 1) v |= __shfl_down_sync(0xffffffff, v, d);
    if (tid == 0 && v) *any = 1;
  }
}

void striped(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  cudaMemset(any, 0, sizeof(int));
  if (n == 0) return;
  int blocks = (n + THREADS * ITEMS - 1) / (THREADS * ITEMS);
  striped_kernel<<<blocks, THREADS>>>(in, (int)n, any);
}

}  // namespace logical_or
