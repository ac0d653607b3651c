// A thread reads 24 bytes in a row and keeps the current run in registers. Each run is one atomic on the block's table.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int BINS = 256;
constexpr int COARSEN = 24;

__global__ void count_runs(const std::uint8_t* in, int n, std::uint32_t* bins) {
  __shared__ std::uint32_t local[BINS];
  local[threadIdx.x] = 0;
  __syncthreads();

  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * COARSEN;
  const int last = min(first + COARSEN, n);
  int previous = -1;
  std::uint32_t run = 0;
  for (int i = first; i < last; ++i) {
    const int value = in[i];
    if (value != previous) {
      if (run > 0) atomicAdd(&local[previous], run);
      previous = value;
      run = 0;
    }
    ++run;
  }
  if (run > 0) atomicAdd(&local[previous], run);
  __syncthreads();

  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

inline void adaptive(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemset(bins, 0, BINS * sizeof(std::uint32_t));
  if (n == 0) return;
  const int blocks = (n + BINS * COARSEN - 1) / (BINS * COARSEN);
  count_runs<<<blocks, BINS>>>(in, static_cast<int>(n), bins);
}

}  // namespace histogram
