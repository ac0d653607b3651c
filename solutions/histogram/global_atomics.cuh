// A thread for each byte, and an atomic on the result. The span is constant, but atomics on one address queue: the
// queued span is the fullest bin's count, so the time depends on the data.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned bin_count = 256;
constexpr unsigned block_size = 256;

__global__ void count(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1U);
}

inline void global_atomics(const std::uint8_t* in, std::size_t n, std::uint32_t* bins,
                           spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(bins, 0, bin_count * sizeof(std::uint32_t));
  if (n > 0) count<<<(n + block_size - 1) / block_size, block_size>>>(in, n, bins);
}

}  // namespace histogram
