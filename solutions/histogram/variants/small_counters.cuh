// task: histogram/per_thread
// expect: passed
// Counters of 8 bits, which pass 256 on to the result whenever they wrap round.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned threads = 32;

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint8_t counts[threads][256];
  for (std::uint8_t& count : counts[threadIdx.x]) count = 0;
  for (std::size_t i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) {
    if (++counts[threadIdx.x][in[i]] == 0) atomicAdd(bins + in[i], 256);
  }
  __syncwarp();
  for (unsigned bin = threadIdx.x; bin < 256; bin += threads) {
    std::uint32_t sum = 0;
    for (const auto& table : counts) sum += table[bin];
    atomicAdd(bins + bin, sum);
  }
}

inline void per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  cudaMemset(bins, 0, 256 * sizeof(*bins));
  tally<<<24, threads>>>(in, n, bins);
}

}  // namespace histogram
