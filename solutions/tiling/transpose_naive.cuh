// A thread for each element. A warp loads 32 neighbours in a row of the input, and stores them down a column of the
// output, where each lies in a sector of its own.
//
// Sectors: m n / 8 for the loads, and m n for the stores.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr unsigned block_columns = 32;
constexpr unsigned block_rows = 8;

__global__ void move_elements(const float* in, float* out, std::size_t m, std::size_t n) {
  const std::size_t row = blockIdx.y * block_rows + threadIdx.y;
  const std::size_t column = blockIdx.x * block_columns + threadIdx.x;
  if (row < m && column < n) out[column * m + row] = in[row * n + column];
}

inline void transpose_naive(const float* in, float* out, std::size_t m, std::size_t n,
                            spanlab::Workspace& /*workspace*/) {
  if (m == 0 || n == 0) return;
  const dim3 blocks((n + block_columns - 1) / block_columns, (m + block_rows - 1) / block_rows);
  move_elements<<<blocks, dim3(block_columns, block_rows)>>>(in, out, m, n);
}

}  // namespace tiling
