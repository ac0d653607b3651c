// A block loads a tile by rows into shared memory, and stores its columns as rows of the output. So both sides are
// coalesced. A row of the tile is one word longer than it needs to be, which puts a column into 32 different banks.
//
// If m is no multiple of 8, most rows of the output start inside a sector, and two blocks would each write a part of
// the sector between them. That is slow. So in each such row the blocks' pieces are shifted back to the start of a
// sector, and a block loads a few more rows above its tile.
//
// Sectors: m n / 8 each way, as in a copy, if the sides are multiples of 8. No bank conflicts.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr int side = 64;
constexpr int sector_floats = 8;
constexpr int block_rows = sector_floats;
constexpr int block_threads = side * block_rows;

/// `overlap` is the number of rows above the tile that the shifted pieces may need.
__global__ void __launch_bounds__(block_threads) move_tiles(const float* in, float* out, int m, int n, int overlap) {
  __shared__ float tile[sector_floats + side][side + 1];
  // Blocks that run together write neighbouring pieces of the same rows.
  const int top = blockIdx.x * side;
  const int left = blockIdx.y * side;
  const int x = threadIdx.x;

  // All of a thread's loads are under way before it waits for the first.
  float values[side / block_rows + 1] = {};
#pragma unroll
  for (int i = 0; i <= side / block_rows; ++i) {
    const int row = top - sector_floats + i * block_rows + threadIdx.y;
    if (row >= max(top - overlap, 0) && row < m && left + x < n) values[i] = in[row * n + left + x];
  }
#pragma unroll
  for (int i = 0; i <= side / block_rows; ++i) tile[i * block_rows + threadIdx.y][x] = values[i];
  __syncthreads();

  // This thread's rows of the output are 8 apart, so they all have the same shift.
  const int shifted = x - static_cast<int>(threadIdx.y * m % sector_floats);
  const int column = top + shifted;
  if (column < 0 || column >= m) return;
#pragma unroll
  for (int i = 0; i < side / block_rows; ++i) {
    const int y = i * block_rows + threadIdx.y;
    if (left + y < n) out[(left + y) * m + column] = tile[sector_floats + shifted][y];
  }
}

inline void transpose_tiled(const float* in, float* out, std::size_t m, std::size_t n,
                            spanlab::Workspace& /*workspace*/) {
  if (m == 0 || n == 0) return;
  const int overlap = m % sector_floats == 0 ? 0 : sector_floats - 1;
  const dim3 blocks((m + overlap + side - 1) / side, (n + side - 1) / side);
  move_tiles<<<blocks, dim3(side, block_rows)>>>(in, out, static_cast<int>(m), static_cast<int>(n), overlap);
}

}  // namespace tiling
