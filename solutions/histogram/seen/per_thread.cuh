// Each of a block's 128 threads has 256 one-byte counters in shared memory. A thread counts at most 255 bytes, so
// they cannot overflow.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int THREADS = 128;
constexpr int ITEMS = 255;
constexpr int TILE = THREADS * ITEMS;

__global__ void count_per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint8_t counts[256][THREADS];
  int tid = threadIdx.x;
  for (int b = 0; b < 256; b++) counts[b][tid] = 0;
  std::size_t base = (std::size_t)blockIdx.x * TILE;
  for (int k = 0; k < ITEMS; k++) {
    std::size_t i = base + k * THREADS + tid;
    if (i < n) counts[in[i]][tid]++;
  }
  __syncthreads();
  for (int b = tid; b < 256; b += THREADS) {
    unsigned sum = 0;
    for (int t = 0; t < THREADS; t++) sum += counts[b][(t + tid) % THREADS];
    if (sum > 0) atomicAdd(&bins[b], sum);
  }
}

inline void per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemset(bins, 0, 256 * sizeof(std::uint32_t));
  if (n > 0) count_per_thread<<<(n + TILE - 1) / TILE, THREADS>>>(in, n, bins);
}

}  // namespace histogram
