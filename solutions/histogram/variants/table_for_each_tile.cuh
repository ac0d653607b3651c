// task: histogram/per_block
// expect: passed
// Each block takes one tile, a byte at a time, and merges only the bins that it used.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr std::size_t tile = 2000;

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  extern __shared__ std::uint32_t counts[];
  for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
  const std::size_t end = min(n, (blockIdx.x + 1) * tile);
  for (std::size_t i = blockIdx.x * tile + threadIdx.x; i < end; i += blockDim.x) atomicAdd(counts + in[i], 1);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x) {
    if (counts[bin] != 0) atomicAdd(bins + bin, counts[bin]);
  }
}

inline void per_block(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  cudaMemset(bins, 0, 256 * sizeof(*bins));
  tally<<<n / tile + 1, 96, 256 * sizeof(*bins)>>>(in, n, bins);
}

}  // namespace histogram
