// A table in shared memory for each block. Its threads count into it with shared atomics, and the block adds it to the
// result once. That leaves 256 global atomics a block, in place of one a byte.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned bin_count = 256;
constexpr unsigned block_size = bin_count;  // so that each thread clears and merges one bin
constexpr std::size_t most_blocks = 1024;   // about as many as a large GPU holds at once

/// As many bytes as one instruction can load.
struct alignas(16) Chunk {
  std::uint8_t bytes[16];
};

__global__ void count(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t table[bin_count];
  table[threadIdx.x] = 0;
  __syncthreads();

  const std::size_t thread = blockIdx.x * block_size + threadIdx.x;
  const std::size_t chunks = n / sizeof(Chunk);
  for (std::size_t c = thread; c < chunks; c += gridDim.x * block_size) {
    const Chunk chunk = reinterpret_cast<const Chunk*>(in)[c];
    for (const std::uint8_t byte : chunk.bytes) atomicAdd(&table[byte], 1U);
  }
  if (thread < n % sizeof(Chunk)) atomicAdd(&table[in[n - 1 - thread]], 1U);
  __syncthreads();

  atomicAdd(&bins[threadIdx.x], table[threadIdx.x]);
}

inline void per_block(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(bins, 0, bin_count * sizeof(std::uint32_t));
  const std::size_t blocks = std::min(n / (block_size * sizeof(Chunk)) + 1, most_blocks);
  count<<<blocks, block_size>>>(in, n, bins);
}

}  // namespace histogram
