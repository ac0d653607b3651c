// Bank conflicts: a thread's table is a row, so equal bytes put a whole warp in one bank.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void count(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t tables[32][256];
  for (std::uint32_t& counter : tables[threadIdx.x]) counter = 0;
  for (std::size_t i = blockIdx.x * 32 + threadIdx.x; i < n; i += gridDim.x * 32) ++tables[threadIdx.x][in[i]];
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < 256; bin += 32) {
    std::uint32_t total = 0;
    for (const auto& table : tables) total += table[bin];
    atomicAdd(&bins[bin], total);
  }
}

inline void per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(bins, 0, 256 * sizeof(std::uint32_t));
  count<<<n / 2048 + 1, 32>>>(in, n, bins);
}

}  // namespace histogram
