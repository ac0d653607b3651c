// Each of a block's 64 threads has a column of 16-bit counters in shared memory, and counts at most 512 bytes,
// so none can overflow. The threads then add up the rows.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int kBins = 256;
constexpr int kThreads = 64;
constexpr int kBytesPerThread = 512;
constexpr std::size_t kBytesPerBlock = kThreads * kBytesPerThread;

__global__ void count_privately(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint16_t counters[kBins][kThreads];
  const int t = threadIdx.x;
  for (int b = 0; b < kBins; ++b) counters[b][t] = 0;

  std::size_t i = blockIdx.x * kBytesPerBlock + t;
  for (int k = 0; k < kBytesPerThread && i < n; ++k, i += kThreads) ++counters[in[i]][t];
  __syncthreads();

  for (int b = t; b < kBins; b += kThreads) {
    std::uint32_t sum = 0;
    for (int j = 0; j < kThreads; ++j) sum += counters[b][(j + t) % kThreads];
    atomicAdd(bins + b, sum);
  }
}

inline void per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemsetAsync(bins, 0, kBins * sizeof(std::uint32_t));
  const unsigned blocks = (n + kBytesPerBlock - 1) / kBytesPerBlock;
  if (blocks != 0) count_privately<<<blocks, kThreads>>>(in, n, bins);
}

}  // namespace histogram
