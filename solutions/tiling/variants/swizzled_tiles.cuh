// task: tiling/transpose_tiled
// expect: passed
// Tiles of 32 x 32 with no padding. Each row is permuted by its own number, which also spreads a column over the banks.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr unsigned side = 32;
constexpr unsigned block_rows = 8;

__global__ void turn(const float* in, float* out, std::size_t m, std::size_t n) {
  __shared__ float tile[side][side];
  const std::size_t top = blockIdx.y * side;
  const std::size_t left = blockIdx.x * side;
  const unsigned x = threadIdx.x;
  for (unsigned y = threadIdx.y; y < side; y += block_rows) {
    if (top + y < m && left + x < n) tile[y][x ^ y] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < side; y += block_rows) {
    if (left + y < n && top + x < m) out[(left + y) * m + top + x] = tile[x][y ^ x];
  }
}

inline void transpose_tiled(const float* in, float* out, std::size_t m, std::size_t n, spanlab::Workspace&) {
  if (m == 0 || n == 0) return;
  turn<<<dim3((n + side - 1) / side, (m + side - 1) / side), dim3(side, block_rows)>>>(in, out, m, n);
}

}  // namespace tiling
