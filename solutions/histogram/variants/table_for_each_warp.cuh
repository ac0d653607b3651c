// task: histogram/per_block
// expect: passed
// Each warp has a table. The blocks store their sums, and a second launch adds those up with no atomic.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned warps = 8;
constexpr unsigned blocks = 60;

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* sums) {
  __shared__ std::uint32_t tables[warps][256];
  for (auto& table : tables) table[threadIdx.x] = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += blocks * 256)
    atomicInc(&tables[threadIdx.x / 32][in[i]], ~0U);
  __syncthreads();
  std::uint32_t sum = 0;
  for (const auto& table : tables) sum += table[threadIdx.x];
  sums[blockIdx.x * 256 + threadIdx.x] = sum;
}

__global__ void add_up(const std::uint32_t* sums, std::uint32_t* bins) {
  bins[threadIdx.x] = 0;
  for (unsigned block = 0; block < blocks; ++block) bins[threadIdx.x] += sums[block * 256 + threadIdx.x];
}

inline void per_block(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  auto* const sums = workspace.alloc<std::uint32_t>(blocks * 256);
  tally<<<blocks, 256>>>(in, n, sums);
  add_up<<<1, 256>>>(sums, bins);
}

}  // namespace histogram
