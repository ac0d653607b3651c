// Tiles at two levels. A block keeps slices of a and b in shared memory, and each thread keeps a patch of c in
// registers.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {
namespace patches {

constexpr int patch_rows = 8;
constexpr int patch_columns = 8;
constexpr int lanes_down = 4;
constexpr int warps_down = 4;
constexpr int warps_across = 2;
constexpr int depth = 8;
constexpr int resident_blocks = 2;

constexpr int warp_size = 32;
constexpr int lanes_across = warp_size / lanes_down;
constexpr int block_threads = warps_down * warps_across * warp_size;
constexpr int tile_rows = warps_down * lanes_down * patch_rows;
constexpr int tile_columns = warps_across * lanes_across * patch_columns;

/// Four neighbours in a row: as much as one instruction can load.
constexpr int quad = 4;
struct alignas(16) Quad {
  float at[quad];
};

template <class Float>
struct Matrix {
  Float* data;
  int rows;
  int columns;
};

/// What a block needs for `depth` values of the index along k. The slice of a is transposed, so that a thread reads
/// both of its operands in quads. Its padding spreads the transposing stores over the banks.
struct Slices {
  Quad a[depth][tile_rows / quad + 1];
  Quad b[depth][tile_columns / quad];
};

// ---- Thread ----

/// Gives zeros beyond the matrix. If `aligned`, every row starts at a multiple of 16 bytes.
template <bool aligned>
__device__ Quad load_quad(Matrix<const float> matrix, int row, int column) {
  Quad values{};
  const float* const from = matrix.data + (std::ptrdiff_t{row} * matrix.columns + column);
  if constexpr (aligned) {
    if (row < matrix.rows && column < matrix.columns) values = *reinterpret_cast<const Quad*>(from);
  } else {
#pragma unroll
    for (int i = 0; i < quad; ++i) {
      if (row < matrix.rows && column + i < matrix.columns) values.at[i] = from[i];
    }
  }
  return values;
}

template <bool aligned>
__device__ void store_quad(Matrix<float> matrix, int row, int column, const Quad& values) {
  float* const to = matrix.data + (std::ptrdiff_t{row} * matrix.columns + column);
  if constexpr (aligned) {
    if (row < matrix.rows && column < matrix.columns) *reinterpret_cast<Quad*>(to) = values;
  } else {
#pragma unroll
    for (int i = 0; i < quad; ++i) {
      if (row < matrix.rows && column + i < matrix.columns) to[i] = values.at[i];
    }
  }
}

using Patch = Quad[patch_rows][patch_columns / quad];

/// A thread's part of one column of a and one row of b.
struct Operands {
  Quad a[patch_rows / quad];
  Quad b[patch_columns / quad];
};

__device__ inline void add_products(Patch& patch, const Operands& operands) {
#pragma unroll
  for (int i = 0; i < patch_rows; ++i) {
#pragma unroll
    for (int j = 0; j < patch_columns; ++j) {
      patch[i][j / quad].at[j % quad] += operands.a[i / quad].at[i % quad] * operands.b[j / quad].at[j % quad];
    }
  }
}

// ---- Warp ----

// A patch is made of squares of 4 x 4, which alternate with those of the other lanes. So the lanes read neighbouring
// quads, which lie in different banks. These two say where the thread's `i`th square lies in the tile, in quads.

__device__ inline unsigned square_row(int i) {
  const unsigned warp = threadIdx.x / warp_size / warps_across;
  return (warp * (patch_rows / quad) + i) * lanes_down + threadIdx.x % warp_size / lanes_across;
}

__device__ inline unsigned square_column(int i) {
  const unsigned warp = threadIdx.x / warp_size % warps_across;
  return (warp * (patch_columns / quad) + i) * lanes_across + threadIdx.x % lanes_across;
}

__device__ inline Operands read_operands(const Slices& slices, int p) {
  Operands operands;
#pragma unroll
  for (int i = 0; i < patch_rows / quad; ++i) operands.a[i] = slices.a[p][square_row(i)];
#pragma unroll
  for (int j = 0; j < patch_columns / quad; ++j) operands.b[j] = slices.b[p][square_column(j)];
  return operands;
}

// ---- Block ----

/// A thread's share of a slice of `rows` x `columns`, on its way from global to shared memory.
template <int rows, int columns>
struct Share {
  static constexpr int row_quads = columns / quad;
  static constexpr int size = rows * row_quads / block_threads;
  static_assert(block_threads % row_quads == 0 && size * block_threads == rows * row_quads);

  Quad quads[size];

  __device__ static int row(int i) { return threadIdx.x / row_quads + i * (block_threads / row_quads); }
  __device__ static int column() { return threadIdx.x % row_quads * quad; }

  template <bool aligned>
  __device__ void load(Matrix<const float> matrix, int top, int left) {
#pragma unroll
    for (int i = 0; i < size; ++i) quads[i] = load_quad<aligned>(matrix, top + row(i), left + column());
  }
};

using ShareOfA = Share<tile_rows, depth>;
using ShareOfB = Share<depth, tile_columns>;

__device__ inline void fill(Slices& slices, const ShareOfA& a, const ShareOfB& b) {
#pragma unroll
  for (int i = 0; i < ShareOfA::size; ++i) {
    const unsigned row = ShareOfA::row(i);
#pragma unroll
    for (int p = 0; p < quad; ++p) slices.a[ShareOfA::column() + p][row / quad].at[row % quad] = a.quads[i].at[p];
  }
#pragma unroll
  for (int i = 0; i < ShareOfB::size; ++i) slices.b[ShareOfB::row(i)][ShareOfB::column() / quad] = b.quads[i];
}

template <bool aligned>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    multiply(Matrix<const float> a, Matrix<const float> b, Matrix<float> c) {
  __shared__ Slices slices[2];  // One is filled while the other is used, so one barrier a step is enough.
  const int top = blockIdx.y * tile_rows;
  const int left = blockIdx.x * tile_columns;
  ShareOfA a_share;
  ShareOfB b_share;
  a_share.load<aligned>(a, top, 0);
  b_share.load<aligned>(b, 0, left);
  fill(slices[0], a_share, b_share);
  __syncthreads();

  Patch patch{};
  Operands operands = read_operands(slices[0], 0);
  for (int first = 0, turn = 0; first < a.columns; first += depth) {
    a_share.load<aligned>(a, top, first + depth);
    b_share.load<aligned>(b, first + depth, left);
#pragma unroll
    for (int p = 1; p <= depth; ++p) {
      if (p == depth) {
        turn ^= 1;
        fill(slices[turn], a_share, b_share);
        __syncthreads();
      }
      const Operands next = read_operands(slices[turn], p % depth);
      add_products(patch, operands);
      operands = next;
    }
  }

#pragma unroll
  for (int i = 0; i < patch_rows; ++i) {
#pragma unroll
    for (int j = 0; j < patch_columns / quad; ++j) {
      store_quad<aligned>(c, top + square_row(i / quad) * quad + i % quad, left + square_column(j) * quad, patch[i][j]);
    }
  }
}

}  // namespace patches

// ---- Device ----

inline void matmul_registers(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                             spanlab::Workspace& /*workspace*/) {
  using namespace patches;
  if (m == 0 || n == 0) return;
  const dim3 blocks((n + tile_columns - 1) / tile_columns, (m + tile_rows - 1) / tile_rows);
  const auto rows = static_cast<int>(m);
  const auto columns = static_cast<int>(n);
  const auto terms = static_cast<int>(k);
  const auto kernel = n % quad == 0 && k % quad == 0 ? multiply<true> : multiply<false>;
  kernel<<<blocks, block_threads>>>({a, rows, terms}, {b, terms, columns}, {c, rows, columns});
}

}  // namespace tiling
