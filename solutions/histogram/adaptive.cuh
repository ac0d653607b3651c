// A table for each block, behind a detector of repeats. A thread counts a run of equal bytes in a register, and makes
// one atomic when the run ends. Constant input then needs one atomic a thread. Ordinary input saves nothing, and pays
// for a comparison and a branch at every byte.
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

/// The equal bytes that a thread has seen last, and not yet counted in the table.
struct Run {
  unsigned value = 0;
  std::uint32_t length = 0;

  __device__ void flush(std::uint32_t* table) {
    if (length > 0) atomicAdd(&table[value], length);
    length = 0;
  }

  __device__ void take(unsigned byte, std::uint32_t* table) {
    if (byte != value) flush(table);
    value = byte;
    ++length;
  }
};

__global__ void count(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t table[bin_count];
  table[threadIdx.x] = 0;
  __syncthreads();

  Run run;
  const std::size_t thread = blockIdx.x * block_size + threadIdx.x;
  for (std::size_t c = thread; c < n / sizeof(Chunk); c += gridDim.x * block_size) {
    const Chunk chunk = reinterpret_cast<const Chunk*>(in)[c];
    for (const std::uint8_t byte : chunk.bytes) run.take(byte, table);
  }
  if (thread < n % sizeof(Chunk)) run.take(in[n - 1 - thread], table);
  run.flush(table);
  __syncthreads();

  atomicAdd(&bins[threadIdx.x], table[threadIdx.x]);
}

inline void adaptive(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(bins, 0, bin_count * sizeof(std::uint32_t));
  count<<<std::min(n / (block_size * sizeof(Chunk)) + 1, most_blocks), block_size>>>(in, n, bins);
}

}  // namespace histogram
