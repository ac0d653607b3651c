// A thread for each element of c. The lanes of a warp lie along a row of c, so in each step they all load the same
// element of a, and 32 neighbours in a row of b.
//
// Loads: 2 m n k, which is 8 bytes for each multiply-add. Sectors: 5 for 32 multiply-adds.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr unsigned block_columns = 32;
constexpr unsigned block_rows = 8;

__global__ void multiply_elements(const float* a, const float* b, float* c, std::size_t m, std::size_t n,
                                  std::size_t k) {
  const std::size_t row = blockIdx.y * block_rows + threadIdx.y;
  const std::size_t column = blockIdx.x * block_columns + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (std::size_t p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];
  c[row * n + column] = sum;
}

inline void matmul_naive(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                         spanlab::Workspace& /*workspace*/) {
  if (m == 0 || n == 0) return;
  const dim3 blocks((n + block_columns - 1) / block_columns, (m + block_rows - 1) / block_rows);
  multiply_elements<<<blocks, dim3(block_columns, block_rows)>>>(a, b, c, m, n, k);
}

}  // namespace tiling
