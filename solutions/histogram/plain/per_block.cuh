// Uncoalesced loads: each thread walks 128 neighbouring bytes, so a warp's load touches 32 lines.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void count(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t table[256];
  table[threadIdx.x] = 0;
  __syncthreads();
  const std::size_t first = (std::size_t{blockIdx.x} * 256 + threadIdx.x) * 128;
  for (std::size_t i = first; i < n && i < first + 128; ++i) atomicAdd(&table[in[i]], 1U);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], table[threadIdx.x]);
}

inline void per_block(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(bins, 0, 256 * sizeof(std::uint32_t));
  count<<<n / (256 * 128) + 1, 256>>>(in, n, bins);
}

}  // namespace histogram
