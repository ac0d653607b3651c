// A sparse matrix times a vector, balanced by merge path (Merrill and Garland, 2016).
//
// y is the segmented sum of the products values[i] * x[columns[i]], which are never stored in global memory. Each
// product and each end of a row is one step, and every thread takes the same number of steps. What a thread has added
// up of a row that it does not end is its carry. A segmented scan hands the carries on inside a block, and a last
// kernel adds each block's carry to y.
//
// Work: O(n + m). Span: O(log(n + m)). Traffic: the matrix and y once, and an element of x for each nonzero.
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {
namespace by_steps {

constexpr unsigned block_threads = 256;
/// Odd, so that threads that walk through a long row keep to different banks. More steps need more shared memory, which
/// leaves less of L1 for x.
constexpr unsigned thread_steps = 7;

constexpr unsigned warp_threads = 32;
constexpr unsigned all_lanes = 0xffffffffU;
constexpr unsigned tile_steps = block_threads * thread_steps;

/// A place in the list of steps: how many nonzeros and ends of rows come before it.
struct Cut {
  unsigned nonzeros;
  unsigned rows;
};

/// A part of a row's sum.
struct Carry {
  unsigned row;
  float sum;
};

// ---- Thread ----

/// Cuts a list after its first `steps` steps. `whole` is the list's end, and ends[r] nonzeros come before row r ends.
__device__ inline Cut find_cut(unsigned steps, const std::uint32_t* ends, Cut whole) {
  unsigned low = steps - min(steps, whole.nonzeros);
  unsigned high = min(steps, whole.rows);
  while (low < high) {
    const unsigned row = (low + high) / 2;
    if (ends[row] + row < steps) {
      low = row + 1;
    } else {
      high = row;
    }
  }
  return {steps - low, low};
}

/// Takes `steps` steps from `at`, and writes to `sums` its part of each row that it ends.
__device__ inline Carry thread_walk(Cut at, unsigned steps, const float* products, const std::uint32_t* ends,
                                    float* sums) {
  float sum = 0;
  unsigned end = ends[at.rows];
#pragma unroll
  for (unsigned step = 0; step < thread_steps; ++step) {
    if (step < steps && at.nonzeros < end) {
      sum += products[at.nonzeros++];
    } else if (step < steps) {
      sums[at.rows++] = sum;
      sum = 0;
      end = ends[at.rows];
    }
  }
  return {at.rows, sum};
}

// ---- Warp ----

/// Adds to each lane's carry those of the earlier lanes in the same row.
__device__ inline Carry warp_scan(Carry carry) {
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const Carry left{__shfl_up_sync(all_lanes, carry.row, distance), __shfl_up_sync(all_lanes, carry.sum, distance)};
    if (threadIdx.x % warp_threads >= distance && left.row == carry.row) {
      carry.sum += left.sum;
    }
  }
  return carry;
}

// ---- Block ----

/// The same for all threads of the block. Holds a barrier; a kernel may call it once.
__device__ inline Carry block_scan(Carry carry) {
  __shared__ Carry warp_carries[block_threads / warp_threads];
  carry = warp_scan(carry);
  if (threadIdx.x % warp_threads == warp_threads - 1) {
    warp_carries[threadIdx.x / warp_threads] = carry;
  }
  __syncthreads();
  for (unsigned warp = threadIdx.x / warp_threads; warp > 0 && warp_carries[warp - 1].row == carry.row; --warp) {
    carry.sum += warp_carries[warp - 1].sum;
  }
  return carry;
}

/// Writes `size` products to shared memory. All loads of a kind start together, so a thread waits only twice. The
/// matrix is marked as read once, which leaves the caches to x.
__device__ inline void block_multiply(const float* values, const std::uint32_t* columns, unsigned size, const float* x,
                                      float* products) {
  float own_values[thread_steps];
  std::uint32_t own_columns[thread_steps];
#pragma unroll
  for (unsigned step = 0; step < thread_steps; ++step) {
    const unsigned i = step * block_threads + threadIdx.x;
    own_columns[step] = i < size ? __ldcs(columns + i) : 0;
    own_values[step] = i < size ? __ldcs(values + i) : 0;
  }
#pragma unroll
  for (unsigned step = 0; step < thread_steps; ++step) {
    own_values[step] *= step * block_threads + threadIdx.x < size ? __ldg(x + own_columns[step]) : 0;
  }
#pragma unroll
  for (unsigned step = 0; step < thread_steps; ++step) {
    products[step * block_threads + threadIdx.x] = own_values[step];
  }
}

/// Tile t lies between cuts t and t + 1.
__global__ void cut_tiles(const std::uint32_t* offsets, Cut whole, Cut* cuts, unsigned tiles) {
  if (const unsigned t = blockIdx.x * block_threads + threadIdx.x; t <= tiles) {
    cuts[t] = find_cut(min(t * tile_steps, whole.nonzeros + whole.rows), offsets + 1, whole);
  }
}

/// Writes the tile's part of each row that ends in it, and its carry for the row that it leaves open.
__global__ void __launch_bounds__(block_threads)
    multiply_tiles(const float* values, const std::uint32_t* columns, const std::uint32_t* offsets, const float* x,
                   const Cut* cuts, float* y, Carry* carries) {
  // These and all other places are counted from the tile's first nonzero and first row.
  __shared__ float products[tile_steps];
  __shared__ std::uint32_t ends[tile_steps + 1];
  __shared__ float carried[block_threads];
  const Cut from = cuts[blockIdx.x];
  const Cut size{cuts[blockIdx.x + 1].nonzeros - from.nonzeros, cuts[blockIdx.x + 1].rows - from.rows};
  float* const sums = products + size.nonzeros;  // a tile has room for one or the other at each step

  for (unsigned row = threadIdx.x; row <= size.rows; row += block_threads) {
    ends[row] = row < size.rows ? __ldcs(offsets + from.rows + row + 1) - from.nonzeros : size.nonzeros;
  }
  block_multiply(values + from.nonzeros, columns + from.nonzeros, size.nonzeros, x, products);
  __syncthreads();

  const unsigned steps = size.nonzeros + size.rows;
  const unsigned first_step = min(threadIdx.x * thread_steps, steps);
  const Cut start = find_cut(first_step, ends, size);
  const Carry carry = block_scan(thread_walk(start, steps - first_step, products, ends, sums));
  carried[threadIdx.x] = carry.sum;
  __syncthreads();
  if (threadIdx.x > 0 && carry.row > start.rows) {  // This thread has ended a row that earlier ones may have begun.
    sums[start.rows] += carried[threadIdx.x - 1];
  }
  __syncthreads();

  for (unsigned row = threadIdx.x; row < size.rows; row += block_threads) {
    y[from.rows + row] = sums[row];
  }
  if (threadIdx.x == block_threads - 1) {
    carries[blockIdx.x] = {from.rows + carry.row, carry.sum};
  }
}

/// A long row has a carry in many tiles. A warp adds up those that it holds, so that few atomics meet at one address.
__global__ void add_carries(const Carry* carries, unsigned count, float* y) {
  constexpr unsigned no_row = ~0U;
  const unsigned i = blockIdx.x * block_threads + threadIdx.x;
  const Carry carry = warp_scan(i < count ? carries[i] : Carry{no_row, 0});
  const unsigned next_row = __shfl_down_sync(all_lanes, carry.row, 1);
  if (i < count && (next_row != carry.row || threadIdx.x % warp_threads == warp_threads - 1)) {
    atomicAdd(&y[carry.row], carry.sum);
  }
}

}  // namespace by_steps

/// y[r] = the sum of values[i] * x[columns[i]] for i from offsets[r] up to, but without, offsets[r + 1].
inline void spmv(const float* values, const std::uint32_t* columns, std::size_t n, const std::uint32_t* offsets,
                 std::size_t m, const float* x, std::size_t /*k*/, float* y, spanlab::Workspace& workspace) {
  using namespace by_steps;
  if (m == 0) {
    return;
  }
  const Cut whole{static_cast<unsigned>(n), static_cast<unsigned>(m)};
  const unsigned tiles = (whole.nonzeros + whole.rows - 1) / tile_steps + 1;
  auto* const cuts = workspace.alloc<Cut>(tiles + 1);
  auto* const carries = workspace.alloc<Carry>(tiles);
  cut_tiles<<<tiles / block_threads + 1, block_threads>>>(offsets, whole, cuts, tiles);
  multiply_tiles<<<tiles, block_threads>>>(values, columns, offsets, x, cuts, y, carries);
  // The last tile ends every row, so it has no carry.
  if (const unsigned count = tiles - 1; count > 0) {
    add_carries<<<(count - 1) / block_threads + 1, block_threads>>>(carries, count, y);
  }
}

}  // namespace applications
