// Each of 96 blocks counts with atomics into its own table in scratch memory. A thread for each bin sums the tables.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int kBins = 256;
constexpr int kTables = 96;

__global__ void count_into_tables(const std::uint8_t* in, std::size_t n, std::uint32_t* tables) {
  std::uint32_t* table = tables + blockIdx.x * kBins;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&table[in[i]], 1u);
  }
}

__global__ void sum_tables(const std::uint32_t* tables, std::uint32_t* bins) {
  std::uint32_t sum = 0;
  for (int t = 0; t < kTables; ++t) sum += tables[t * kBins + threadIdx.x];
  bins[threadIdx.x] = sum;
}

inline void private_global(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  auto* tables = workspace.alloc<std::uint32_t>(kTables * kBins);
  cudaMemset(tables, 0, kTables * kBins * sizeof(std::uint32_t));
  count_into_tables<<<kTables, 512>>>(in, n, tables);
  sum_tables<<<1, kBins>>>(tables, bins);
}

}  // namespace histogram
