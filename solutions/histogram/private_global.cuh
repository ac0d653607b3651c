// A table in global memory for each thread, and three passes: clear, count and reduce. It needs no atomic and no shared
// memory, so occupancy is no limit. But every increment is a trip to the cache, and the tables must be cleared and read
// whatever n is.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned bin_count = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffff'ffff;
constexpr unsigned block_size = 64;
constexpr std::size_t least_share = 256;  // bytes a thread, to be worth clearing and reducing its table
constexpr std::size_t most_blocks = 256;  // 16 MiB of tables, which stay in a large GPU's L2

/// The tables are the columns of a matrix with a row for each bin, so lanes that see equal bytes touch neighbours.
__global__ void count(const std::uint8_t* in, std::size_t n, std::uint32_t* tables, std::size_t threads) {
  const std::size_t thread = blockIdx.x * block_size + threadIdx.x;
  for (std::size_t i = thread; i < n; i += threads) ++tables[in[i] * threads + thread];
}

/// A warp sums each row.
__global__ void reduce(const std::uint32_t* tables, std::size_t threads, std::uint32_t* bins) {
  const unsigned bin = blockIdx.x;
  std::uint32_t total = 0;
  for (std::size_t column = threadIdx.x; column < threads; column += warp_size) total += tables[bin * threads + column];
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    total += __shfl_down_sync(all_lanes, total, distance);
  }
  if (threadIdx.x == 0) bins[bin] = total;
}

inline void private_global(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  const std::size_t blocks = std::min(n / (block_size * least_share) + 1, most_blocks);
  const std::size_t threads = blocks * block_size;
  auto* const tables = workspace.alloc<std::uint32_t>(bin_count * threads);
  cudaMemsetAsync(tables, 0, bin_count * threads * sizeof(std::uint32_t));
  count<<<blocks, block_size>>>(in, n, tables, threads);
  reduce<<<bin_count, warp_size>>>(tables, threads, bins);
}

}  // namespace histogram
