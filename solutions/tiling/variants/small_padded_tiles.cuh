// task: tiling/transpose_tiled
// expect: passed
// Tiles of 16 x 16 with a thread for each element. A warp covers two rows, so the padding leaves one conflict in each
// request, which the contract allows.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr int side = 16;

__global__ void turn(const float* in, float* out, int m, int n) {
  __shared__ float tile[side][side + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int top = blockIdx.y * side;
  const int left = blockIdx.x * side;
  if (top + y < m && left + x < n) tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  if (left + y < n && top + x < m) out[(left + y) * m + top + x] = tile[x][y];
}

inline void transpose_tiled(const float* in, float* out, std::size_t m, std::size_t n, spanlab::Workspace&) {
  if (m == 0 || n == 0) return;
  turn<<<dim3((n + side - 1) / side, (m + side - 1) / side), dim3(side, side)>>>(in, out, m, n);
}

}  // namespace tiling
