// A shared table for each lane number, laid out so that a lane stays in its own bank. 16-byte loads, capped grid.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int THREADS = 512;

__device__ inline void count_word(unsigned* column, unsigned word) {
#pragma unroll
  for (int shift = 0; shift < 32; shift += 8) atomicAdd(&column[((word >> shift) & 255) * 32], 1u);
}

__global__ void count_by_lane(const std::uint8_t* __restrict__ in, std::size_t n, std::uint32_t* bins) {
  __shared__ unsigned table[256 * 32];
  int tid = threadIdx.x;
  for (int i = tid; i < 256 * 32; i += THREADS) table[i] = 0;
  __syncthreads();

  unsigned* column = table + tid % 32;
  std::size_t id = blockIdx.x * THREADS + tid;
  std::size_t vectors = n / 16;
  for (std::size_t i = id; i < vectors; i += gridDim.x * THREADS) {
    uint4 v = reinterpret_cast<const uint4*>(in)[i];
    count_word(column, v.x);
    count_word(column, v.y);
    count_word(column, v.z);
    count_word(column, v.w);
  }
  if (id < n % 16) atomicAdd(&column[in[vectors * 16 + id] * 32], 1u);
  __syncthreads();

  if (tid < 256) {
    unsigned sum = 0;
    for (int k = 0; k < 32; k++) sum += table[tid * 32 + (tid + k) % 32];
    atomicAdd(&bins[tid], sum);
  }
}

inline void tuned(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemsetAsync(bins, 0, 256 * sizeof(std::uint32_t));
  int blocks = (int)std::min<std::size_t>(n / (THREADS * 16) + 1, 132 * 4);
  count_by_lane<<<blocks, THREADS>>>(in, n, bins);
}

}  // namespace histogram
