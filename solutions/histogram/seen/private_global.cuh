// Each of 128 blocks counts into its own table in global memory. Then a thread for each bin adds the tables up.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int TABLES = 128;

__global__ void count_tables(const std::uint8_t* in, std::size_t n, std::uint32_t* tables) {
  std::uint32_t* mine = tables + blockIdx.x * 256;
  std::size_t stride = gridDim.x * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(mine + in[i], 1u);
}

__global__ void sum_tables(const std::uint32_t* tables, std::uint32_t* bins) {
  std::uint32_t sum = 0;
  for (int t = 0; t < TABLES; ++t) sum += tables[t * 256 + threadIdx.x];
  bins[threadIdx.x] = sum;
}

inline void private_global(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  std::uint32_t* tables = workspace.alloc<std::uint32_t>(TABLES * 256);
  cudaMemsetAsync(tables, 0, TABLES * 256 * sizeof(std::uint32_t));
  count_tables<<<TABLES, 512>>>(in, n, tables);
  sum_tables<<<1, 256>>>(tables, bins);
}

}  // namespace histogram
