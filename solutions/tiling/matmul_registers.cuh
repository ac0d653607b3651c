// Tiles at two levels. A block computes a tile of c from slices of a and b in shared memory, and each thread keeps a
// patch of the tile in registers. It reads 8 + 8 operands for 8 x 8 multiply-adds, so nearly all of its instructions
// are arithmetic. Nothing waits for a load: the next slices are copied asynchronously while these are used, and the
// next operands are read while these are multiplied.
//
// The main loop tests no edges. Rows and columns beyond the matrix repeat the last ones, and their results are not
// stored. Along k the partial slice comes first, and is padded with zeros.
//
// Loads: m n k (1 / tile_rows + 1 / tile_columns) floats from global memory, and m n k / 4 from shared memory.
#pragma once

#include <cuda_pipeline.h>

#include <spanlab/assignment.cuh>

namespace tiling {
namespace patches {

constexpr int patch_rows = 8;
constexpr int patch_columns = 8;
constexpr int lanes_down = 4;
constexpr int warps_down = 2;
constexpr int warps_across = 2;
constexpr int depth = 16;  // of a slice, along k
constexpr int resident_blocks = 3;

constexpr int warp_size = 32;
constexpr int lanes_across = warp_size / lanes_down;
constexpr int block_threads = warps_down * warps_across * warp_size;
constexpr int tile_rows = warps_down * lanes_down * patch_rows;
constexpr int tile_columns = warps_across * lanes_across * patch_columns;

/// Four neighbouring floats: as much as one instruction can move.
constexpr int quad = 4;
struct alignas(quad * sizeof(float)) Quad {
  float at[quad];
};

struct Product {
  const float* a;
  const float* b;
  float* c;
  int m;
  int n;
  int k;
};

/// The slice of a is transposed, so that a thread reads both its operands in quads. The padding spreads the copies
/// that transpose it over the banks.
struct alignas(Quad) Slices {
  float a[depth][tile_rows + quad];
  float b[depth][tile_columns];
};

// ---- Thread ----

using Patch = Quad[patch_rows][patch_columns / quad];

/// A thread's part of one column of a and of one row of b.
struct Operands {
  Quad a[patch_rows / quad];
  Quad b[patch_columns / quad];
};

/// Every other row runs backwards, so that each multiply-add shares an operand with the one before it.
__device__ inline void add_products(Patch& patch, const Operands& operands) {
#pragma unroll
  for (int i = 0; i < patch_rows; ++i) {
#pragma unroll
    for (int step = 0; step < patch_columns; ++step) {
      const int j = i % 2 == 0 ? step : patch_columns - 1 - step;
      patch[i][j / quad].at[j % quad] += operands.a[i / quad].at[i % quad] * operands.b[j / quad].at[j % quad];
    }
  }
}

/// Starts to copy `width` floats from row or column `p` along k. Before the first of those there are zeros.
template <int width, bool may_pad>
__device__ void start_copy(float* to, const float* matrix, int index, int p) {
  if (may_pad && p < 0) {
#pragma unroll
    for (int i = 0; i < width; ++i) to[i] = 0;
  } else {
    __pipeline_memcpy_async(to, matrix + index, width * sizeof(float));
  }
}

// ---- Warp ----

// A patch consists of squares of 4 x 4, which alternate with those of the other lanes. So the lanes read neighbouring
// quads, which lie in different banks. These two say where the thread's `i`th square starts in the tile.

__device__ inline int square_row(int i) {
  const unsigned warp = threadIdx.x / warp_size / warps_across;
  return ((warp * (patch_rows / quad) + i) * lanes_down + threadIdx.x % warp_size / lanes_across) * quad;
}

__device__ inline int square_column(int i) {
  const unsigned warp = threadIdx.x / warp_size % warps_across;
  return ((warp * (patch_columns / quad) + i) * lanes_across + threadIdx.x % lanes_across) * quad;
}

__device__ inline Operands read_operands(const Slices& slices, int p) {
  const auto quad_at = [](const float& first) { return reinterpret_cast<const Quad&>(first); };
  Operands operands;
#pragma unroll
  for (int i = 0; i < patch_rows / quad; ++i) operands.a[i] = quad_at(slices.a[p][square_row(i)]);
#pragma unroll
  for (int j = 0; j < patch_columns / quad; ++j) operands.b[j] = quad_at(slices.b[p][square_column(j)]);
  return operands;
}

// ---- Block ----

// In this layer, `width` is the number of floats of b or c that move at once: 4 if their rows are aligned, else 1.

__device__ inline int tile_top() { return blockIdx.y * tile_rows; }
__device__ inline int tile_left() { return blockIdx.x * tile_columns; }

/// Starts to copy the slices that begin at `first` along k. Neighbouring threads take neighbours in a row.
template <int width, bool may_pad>
__device__ void start_slices(Slices& slices, const Product& product, int first) {
  constexpr int row_threads = tile_columns / width;
  static_assert(block_threads % depth == 0 && block_threads % row_threads == 0);
#pragma unroll
  for (int rows_done = 0; rows_done < tile_rows; rows_done += block_threads / depth) {
    const int row = rows_done + threadIdx.x / depth;
    const int p = threadIdx.x % depth;
    const int index = min(tile_top() + row, product.m - 1) * product.k + first + p;
    start_copy<1, may_pad>(&slices.a[p][row], product.a, index, first + p);
  }
#pragma unroll
  for (int rows_done = 0; rows_done < depth; rows_done += block_threads / row_threads) {
    const int p = rows_done + threadIdx.x / row_threads;
    const int column = threadIdx.x % row_threads * width;
    const int index = (first + p) * product.n + min(tile_left() + column, product.n - width);
    start_copy<width, may_pad>(&slices.b[p][column], product.b, index, first + p);
  }
}

/// Waits until the copies of all threads have arrived.
__device__ inline void await_slices() {
  __pipeline_wait_prior(0);
  __syncthreads();
}

template <int width>
__device__ void store_patch(const Patch& patch, const Product& product) {
#pragma unroll
  for (int i = 0; i < patch_rows; ++i) {
    const int row = tile_top() + square_row(i / quad) + i % quad;
#pragma unroll
    for (int j = 0; j < patch_columns; j += width) {
      const int column = tile_left() + square_column(j / quad) + j % quad;
      if (row >= product.m || column >= product.n) continue;
      float& place = product.c[row * product.n + column];
      if constexpr (width == quad) {
        reinterpret_cast<Quad&>(place) = patch[i][j / quad];
      } else {
        place = patch[i][j / quad].at[j % quad];
      }
    }
  }
}

template <int width>
__global__ void __launch_bounds__(block_threads, resident_blocks) multiply(Product product) {
  __shared__ Slices slices[2];  // One is filled while the other is used, so one barrier a step is enough.
  int first = (product.k - 1) % depth + 1 - depth;  // The last slice then ends at k.
  start_slices<width, true>(slices[0], product, first);
  __pipeline_commit();
  await_slices();

  Patch patch{};
  Operands operands = read_operands(slices[0], 0);
  for (int used = 0, spare = 1; first < product.k; first += depth) {
    if (first + depth < product.k) start_slices<width, false>(slices[spare], product, first + depth);
    __pipeline_commit();
#pragma unroll
    for (int p = 1; p <= depth; ++p) {
      if (p == depth) {
        await_slices();  // It also shows that no thread reads the old slices any more.
        spare = used;
        used = 1 - used;
      }
      // At the very end this reads slices that hold nothing new, and the operands are never used.
      const Operands next = read_operands(slices[used], p % depth);
      add_products(patch, operands);
      operands = next;
    }
  }
  store_patch<width>(patch, product);
}

}  // namespace patches

// ---- Device ----

inline void matmul_registers(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                             spanlab::Workspace& /*workspace*/) {
  using namespace patches;
  if (m == 0 || n == 0) return;
  const Product product{a, b, c, static_cast<int>(m), static_cast<int>(n), static_cast<int>(k)};
  const dim3 blocks((n + tile_columns - 1) / tile_columns, (m + tile_rows - 1) / tile_rows);
  if (n % quad == 0) {
    multiply<quad><<<blocks, block_threads>>>(product);
  } else {
    multiply<1><<<blocks, block_threads>>>(product);
  }
}

}  // namespace tiling
