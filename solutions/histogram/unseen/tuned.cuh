// A block keeps 32 copies of the table, one in each bank, and a lane uses only its own. Loads are 16 bytes wide.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned kBins = 256;
constexpr unsigned kThreads = 512;

__device__ __forceinline__ void count_word(unsigned* column, unsigned word) {
#pragma unroll
  for (int shift = 0; shift < 32; shift += 8) atomicAdd(column + ((word >> shift) & 0xff) * 32, 1u);
}

__global__ void __launch_bounds__(kThreads)
    count_by_lane(const std::uint8_t* __restrict__ in, std::size_t n, std::uint32_t* bins) {
  __shared__ unsigned table[kBins * 32];
  for (unsigned i = threadIdx.x; i < kBins * 32; i += kThreads) table[i] = 0;
  __syncthreads();

  unsigned* column = table + threadIdx.x % 32;
  const std::size_t id = blockIdx.x * kThreads + threadIdx.x;
  const std::size_t vectors = n / 16;
  for (std::size_t i = id; i < vectors; i += gridDim.x * kThreads) {
    const uint4 v = reinterpret_cast<const uint4*>(in)[i];
    count_word(column, v.x);
    count_word(column, v.y);
    count_word(column, v.z);
    count_word(column, v.w);
  }
  if (vectors * 16 + id < n) atomicAdd(column + in[vectors * 16 + id] * 32, 1u);
  __syncthreads();

  if (threadIdx.x < kBins) {
    unsigned sum = 0;
    for (unsigned j = 0; j < 32; ++j) sum += table[threadIdx.x * 32 + (threadIdx.x + j) % 32];
    if (sum != 0) atomicAdd(bins + threadIdx.x, sum);
  }
}

inline void tuned(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  int sms = 0, per_sm = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, count_by_lane, kThreads, 0);
  const unsigned blocks = std::min<std::size_t>(sms * per_sm, n / (64 * kThreads) + 1);

  cudaMemsetAsync(bins, 0, kBins * sizeof(std::uint32_t));
  count_by_lane<<<blocks, kThreads>>>(in, n, bins);
}

}  // namespace histogram
