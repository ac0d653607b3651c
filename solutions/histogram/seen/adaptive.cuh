// Each thread reads 16 bytes in a row, and makes one shared atomic for each run of equal ones.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int THREADS = 384;
constexpr int ITEMS = 16;

__global__ void count_runs(const std::uint8_t* in, int n, std::uint32_t* bins) {
  __shared__ unsigned table[256];
  if (threadIdx.x < 256) table[threadIdx.x] = 0;
  __syncthreads();
  int begin = (blockIdx.x * THREADS + threadIdx.x) * ITEMS;
  int end = min(begin + ITEMS, n);
  if (begin < end) {
    int current = in[begin];
    unsigned run = 1;
    for (int i = begin + 1; i < end; i++) {
      if (in[i] == current) {
        run++;
      } else {
        atomicAdd(&table[current], run);
        current = in[i];
        run = 1;
      }
    }
    atomicAdd(&table[current], run);
  }
  __syncthreads();
  if (threadIdx.x < 256 && table[threadIdx.x] != 0) atomicAdd(&bins[threadIdx.x], table[threadIdx.x]);
}

inline void adaptive(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemset(bins, 0, 256 * sizeof(std::uint32_t));
  if (n == 0) return;
  int blocks = (n + THREADS * ITEMS - 1) / (THREADS * ITEMS);
  count_runs<<<blocks, THREADS>>>(in, (int)n, bins);
}

}  // namespace histogram
