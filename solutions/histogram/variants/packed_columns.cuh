// task: histogram/tuned
// expect: passed
// A column for each lane, with two counters of 16 bits in a word. A block takes one tile, too short to overflow them.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned threads = 256;
constexpr std::size_t tile_pairs = 4096;  ///< of words

__device__ void count_byte(std::uint32_t (&table)[128][32], unsigned byte) {
  atomicAdd(&table[byte / 2][threadIdx.x % 32], byte % 2 == 0 ? 1 : 1 << 16);
}

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t table[128][32];
  for (unsigned row = threadIdx.x / 32; row < 128; row += threads / 32) table[row][threadIdx.x % 32] = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * tile_pairs + threadIdx.x; i < min(n / 8, (blockIdx.x + 1) * tile_pairs);
       i += threads) {
    const std::uint64_t bytes = reinterpret_cast<const std::uint64_t*>(in)[i];
    for (unsigned shift = 0; shift < 64; shift += 8) count_byte(table, bytes >> shift & 255);
  }
  if (blockIdx.x == 0 && threadIdx.x < n % 8) count_byte(table, in[n - 1 - threadIdx.x]);
  __syncthreads();
  std::uint32_t sum = 0;
  for (unsigned k = 0; k < 32; ++k)
    sum += table[threadIdx.x / 2][(threadIdx.x + k) % 32] >> (threadIdx.x % 2 * 16) & 0xffff;
  atomicAdd(bins + threadIdx.x, sum);
}

inline void tuned(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  cudaMemset(bins, 0, 256 * sizeof(*bins));
  tally<<<n / 8 / tile_pairs + 1, threads>>>(in, n, bins);
}

}  // namespace histogram
