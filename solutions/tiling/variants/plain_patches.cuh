// task: tiling/matmul_registers
// expect: passed
// The idea with no tuning: patches of 4 x 4 in tiles of 64 x 64, one float at a time, and two barriers in each step.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr int patch = 4;
constexpr int across = 16;  // threads
constexpr int side = across * patch;
constexpr int depth = 16;

__device__ inline float load(const float* matrix, int rows, int columns, int row, int column) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0;
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[side][depth];
  __shared__ float b_tile[depth][side];
  const int top = blockIdx.y * side;
  const int left = blockIdx.x * side;
  const int y = threadIdx.x / across * patch;
  const int x = threadIdx.x % across * patch;
  float sums[patch][patch] = {};
  for (int first = 0; first < k; first += depth) {
    for (int i = threadIdx.x; i < side * depth; i += across * across) {
      a_tile[i / depth][i % depth] = load(a, m, k, top + i / depth, first + i % depth);
      b_tile[i / side][i % side] = load(b, k, n, first + i / side, left + i % side);
    }
    __syncthreads();
    for (int p = 0; p < depth; ++p) {
      for (int i = 0; i < patch; ++i) {
        for (int j = 0; j < patch; ++j) sums[i][j] += a_tile[y + i][p] * b_tile[p][x + j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < patch; ++i) {
    for (int j = 0; j < patch; ++j) {
      if (top + y + i < m && left + x + j < n) c[(top + y + i) * n + left + x + j] = sums[i][j];
    }
  }
}

inline void matmul_registers(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                             spanlab::Workspace&) {
  if (m == 0 || n == 0) return;
  multiply<<<dim3((n + side - 1) / side, (m + side - 1) / side), across * across>>>(a, b, c, m, n, k);
}

}  // namespace tiling
