// Clear the bins, then one thread for each byte adds 1 to its bin.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void count_bytes(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  std::size_t i = (std::size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1u);
}

inline void global_atomics(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemset(bins, 0, 256 * sizeof(std::uint32_t));
  if (n == 0) return;
  count_bytes<<<(n + 1023) / 1024, 1024>>>(in, n, bins);
}

}  // namespace histogram
