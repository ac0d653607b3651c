// A block loads a tile by rows into shared memory, and stores its columns as rows of the output. So both sides are
// coalesced. A row of the tile is one word longer than it needs to be, which puts a column into 32 different banks.
//
// Sectors: m n / 8 each way, as in a copy. No bank conflicts.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr unsigned side = 64;
constexpr unsigned block_rows = 8;

__global__ void __launch_bounds__(side* block_rows) move_tiles(const float* in, float* out, unsigned m, unsigned n) {
  __shared__ float tile[side][side + 1];
  const unsigned top = blockIdx.x * side;
  const unsigned left = blockIdx.y * side;
  const unsigned x = threadIdx.x;
#pragma unroll
  for (unsigned step = 0; step < side; step += block_rows) {
    const unsigned y = step + threadIdx.y;
    tile[y][x] = top + y < m && left + x < n ? in[(top + y) * n + left + x] : 0;
  }
  __syncthreads();
#pragma unroll
  for (unsigned step = 0; step < side; step += block_rows) {
    const unsigned y = step + threadIdx.y;
    if (left + y < n && top + x < m) out[(left + y) * m + top + x] = tile[x][y];
  }
}

inline void transpose_tiled(const float* in, float* out, std::size_t m, std::size_t n,
                            spanlab::Workspace& /*workspace*/) {
  if (m == 0 || n == 0) return;
  const dim3 blocks((m + side - 1) / side, (n + side - 1) / side);
  move_tiles<<<blocks, dim3(side, block_rows)>>>(in, out, m, n);
}

}  // namespace tiling
