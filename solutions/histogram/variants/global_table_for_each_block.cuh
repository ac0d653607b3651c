// task: histogram/private_global
// expect: passed
// A block's threads share a table in global memory, and a thread adds up each bin.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned table_count = 48;

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* tables) {
  std::uint32_t* const table = tables + blockIdx.x * 256;
  table[threadIdx.x] = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += table_count * 256) atomicAdd(table + in[i], 1);
}

__global__ void add_up(const std::uint32_t* tables, std::uint32_t* bins) {
  std::uint32_t sum = 0;
  for (unsigned table = 0; table < table_count; ++table) sum += tables[table * 256 + threadIdx.x];
  bins[threadIdx.x] = sum;
}

inline void private_global(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  auto* const tables = workspace.alloc<std::uint32_t>(table_count * 256);
  tally<<<table_count, 256>>>(in, n, tables);
  add_up<<<1, 256>>>(tables, bins);
}

}  // namespace histogram
