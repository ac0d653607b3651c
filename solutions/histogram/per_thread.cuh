// A table in shared memory for each thread. Nothing is shared, so counting needs no atomic, and since each thread's
// table lies in a bank of its own, the time does not depend on the data. The price is 1 KiB a thread: a multiprocessor
// holds only a few warps, which hide little latency.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned bin_count = 256;
constexpr unsigned block_size = 32;
constexpr std::size_t least_share = 1024;  // bytes a thread, to be worth clearing and merging its table
constexpr std::size_t most_blocks = 4096;

/// As many bytes as one instruction can load.
struct alignas(16) Chunk {
  std::uint8_t bytes[16];
};

__global__ void count(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t tables[bin_count][block_size];  // a column for each thread
  const unsigned column = threadIdx.x;
  for (auto& row : tables) row[column] = 0;

  const std::size_t thread = blockIdx.x * block_size + threadIdx.x;
  const std::size_t chunks = n / sizeof(Chunk);
  for (std::size_t c = thread; c < chunks; c += gridDim.x * block_size) {
    const Chunk chunk = reinterpret_cast<const Chunk*>(in)[c];
    for (const std::uint8_t byte : chunk.bytes) ++tables[byte][column];
  }
  if (thread < n % sizeof(Chunk)) ++tables[in[n - 1 - thread]][column];
  __syncthreads();

  // Each thread sums whole rows. It starts at its own column, so that the threads stay in different banks.
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += block_size) {
    std::uint32_t total = 0;
    for (unsigned step = 0; step < block_size; ++step) total += tables[bin][(column + step) % block_size];
    atomicAdd(&bins[bin], total);
  }
}

inline void per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(bins, 0, bin_count * sizeof(std::uint32_t));
  count<<<std::min(n / (block_size * least_share) + 1, most_blocks), block_size>>>(in, n, bins);
}

}  // namespace histogram
