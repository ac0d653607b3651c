// task: tiling/matmul_tiled
// expect: passed
// Tiles of 32 x 32 in blocks of 32 x 8. Each thread has four elements of one column, which share the operand from b.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr int side = 32;
constexpr int each = 4;

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[side][side];
  __shared__ float b_tile[side][side];
  const int x = threadIdx.x;
  const int top = blockIdx.y * side;
  const int column = blockIdx.x * side + x;
  float sums[each] = {};
  for (int first = 0; first < k; first += side) {
    for (int i = 0; i < each; ++i) {
      const int y = threadIdx.y * each + i;
      a_tile[y][x] = top + y < m && first + x < k ? a[(top + y) * k + first + x] : 0;
      b_tile[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
    }
    __syncthreads();
    for (int p = 0; p < side; ++p) {
      for (int i = 0; i < each; ++i) sums[i] += a_tile[threadIdx.y * each + i][p] * b_tile[p][x];
    }
    __syncthreads();
  }
  for (int i = 0; i < each; ++i) {
    const int row = top + threadIdx.y * each + i;
    if (row < m && column < n) c[row * n + column] = sums[i];
  }
}

inline void matmul_tiled(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                         spanlab::Workspace&) {
  if (m == 0 || n == 0) return;
  multiply<<<dim3((n + side - 1) / side, (m + side - 1) / side), dim3(side, side / each)>>>(a, b, c, m, n, k);
}

}  // namespace tiling
