// task: histogram/private_global
// expect: passed
// The blocks take turns at 32 tables in a __device__ array, and a tree of launches folds the tables in half.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned table_count = 32;

__device__ std::uint32_t tables[table_count][256];

__global__ void clear() { tables[blockIdx.x][threadIdx.x] = 0; }

__global__ void tally(const std::uint8_t* in, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&tables[blockIdx.x % table_count][in[i]], 1);
}

__global__ void fold(std::uint32_t* bins) {
  const std::uint32_t sum = tables[blockIdx.x][threadIdx.x] + tables[blockIdx.x + gridDim.x][threadIdx.x];
  (gridDim.x == 1 ? bins : tables[blockIdx.x])[threadIdx.x] = sum;
}

inline void private_global(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  clear<<<table_count, 256>>>();
  tally<<<n / 512 + 1, 512>>>(in, n);
  for (unsigned half = table_count / 2; half > 0; half /= 2) fold<<<half, 256>>>(bins);
}

}  // namespace histogram
