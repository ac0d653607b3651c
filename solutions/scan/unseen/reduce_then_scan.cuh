// A warp owns a tile of 512 and walks it in rows of 32 with a shuffle scan and a running carry: once for its total,
// and again, after the totals have been scanned by recursion, for the output.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned kTile = 512;
constexpr unsigned kWarpsPerBlock = 4;

template <class T, class Op>
__device__ T warp_inclusive(T x, Op op) {
#pragma unroll
  for (unsigned d = 1; d < 32; d *= 2) {
    const T left = __shfl_up_sync(0xffffffff, x, d);
    if (threadIdx.x >= d) x = op(left, x);
  }
  return x;
}

template <class T, class Op>
__global__ void tile_totals(const T* in, T* totals, unsigned tiles, Op op, T identity) {
  const unsigned tile = blockIdx.x * blockDim.y + threadIdx.y;
  if (tile >= tiles) return;
  T total = identity;
  for (unsigned row = tile * kTile; row < (tile + 1) * kTile; row += 32) {
    total = op(total, warp_inclusive(in[row + threadIdx.x], op));
  }
  if (threadIdx.x == 31) totals[tile] = total;
}

template <class T, class Op>
__global__ void scan_tiles(const T* in, T* out, unsigned n, const T* prefixes, Op op, T identity) {
  const unsigned tile = blockIdx.x * blockDim.y + threadIdx.y;
  if (tile * kTile >= n) return;
  const unsigned end = min(n, (tile + 1) * kTile);
  T carry = tile > 0 ? prefixes[tile - 1] : identity;
  for (unsigned row = tile * kTile; row < end; row += 32) {
    const unsigned i = row + threadIdx.x;
    const T x = op(carry, warp_inclusive(i < end ? in[i] : identity, op));
    if (i < end) out[i] = x;
    carry = __shfl_sync(0xffffffff, x, 31);
  }
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  const unsigned tiles = (n + kTile - 1) / kTile;
  const dim3 grid((tiles + kWarpsPerBlock - 1) / kWarpsPerBlock);
  const dim3 block(32, kWarpsPerBlock);

  T* prefixes = nullptr;
  if (tiles > 1) {
    // Nobody needs the last tile's total, and all the other tiles are full.
    T* totals = workspace.alloc<T>(tiles - 1);
    prefixes = workspace.alloc<T>(tiles - 1);
    tile_totals<<<grid, block>>>(in, totals, tiles - 1, op, identity);
    reduce_then_scan<T>(totals, prefixes, tiles - 1, op, identity, workspace);
  }
  scan_tiles<<<grid, block>>>(in, out, n, prefixes, op, identity);
}

}  // namespace scan
