// Each block counts a chunk of 8 KiB into a shared table, and adds the counters that are not zero to the result.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int NUM_BINS = 256;
constexpr unsigned CHUNK = 8192;

__global__ void count_chunk(const std::uint8_t* in, unsigned n, std::uint32_t* bins) {
  __shared__ unsigned table[NUM_BINS];
  for (int b = threadIdx.x; b < NUM_BINS; b += blockDim.x) table[b] = 0;
  __syncthreads();

  const unsigned begin = blockIdx.x * CHUNK;
  const unsigned end = min(begin + CHUNK, n);
  for (unsigned i = begin + threadIdx.x; i < end; i += blockDim.x) atomicAdd(&table[in[i]], 1u);
  __syncthreads();

  for (int b = threadIdx.x; b < NUM_BINS; b += blockDim.x) {
    if (table[b] > 0) atomicAdd(&bins[b], table[b]);
  }
}

inline void per_block(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemset(bins, 0, NUM_BINS * sizeof(std::uint32_t));
  if (n == 0) return;
  count_chunk<<<(n + CHUNK - 1) / CHUNK, 192>>>(in, n, bins);
}

}  // namespace histogram
