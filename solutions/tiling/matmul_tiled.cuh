// A block for each tile of c, and a thread for each element. The block walks along k. In each step it loads one tile
// of a and one of b into shared memory, where 32 threads use each element. Tiles are padded with zeros at the edges.
//
// Loads: 2 m n k / 32 from global memory, but still 2 m n k from shared memory, which is what limits it.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr unsigned side = 32;

__global__ void multiply_tiles(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k) {
  __shared__ float a_tile[side][side];
  __shared__ float b_tile[side][side];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const std::size_t row = blockIdx.y * side + y;
  const std::size_t column = blockIdx.x * side + x;
  float sum = 0;
  for (std::size_t first = 0; first < k; first += side) {
    a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
    b_tile[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
    __syncthreads();  // The tiles are complete.
    for (unsigned p = 0; p < side; ++p) sum += a_tile[y][p] * b_tile[p][x];
    __syncthreads();  // No thread needs them any more.
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

inline void matmul_tiled(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                         spanlab::Workspace& /*workspace*/) {
  if (m == 0 || n == 0) return;
  const dim3 blocks((n + side - 1) / side, (m + side - 1) / side);
  multiply_tiles<<<blocks, dim3(side, side)>>>(a, b, c, m, n, k);
}

}  // namespace tiling
