// Tiles of 1024, one element a thread. Find the totals, scan them recursively, then scan each tile from its carry.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr int TILE = 1024;

template <class T, class Op>
__device__ T warp_inclusive(T x, Op op) {
  int lane = threadIdx.x % 32;
  for (int d = 1; d < 32; d *= 2) {
    T y = __shfl_up_sync(0xffffffff, x, d);
    if (lane >= d) x = op(y, x);
  }
  return x;
}

template <class T, class Op>
__device__ T tile_inclusive(T x, Op op) {
  __shared__ T sums[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  x = warp_inclusive(x, op);
  if (lane == 31) sums[warp] = x;
  __syncthreads();
  if (warp == 0) sums[lane] = warp_inclusive(sums[lane], op);
  __syncthreads();
  return warp > 0 ? op(sums[warp - 1], x) : x;
}

template <class T, class Op>
__global__ void __launch_bounds__(TILE) tile_totals(const T* in, std::size_t n, T* totals, Op op, T identity) {
  std::size_t i = (std::size_t)blockIdx.x * TILE + threadIdx.x;
  T x = tile_inclusive(i < n ? in[i] : identity, op);
  if (threadIdx.x == TILE - 1) totals[blockIdx.x] = x;
}

template <class T, class Op>
__global__ void __launch_bounds__(TILE)
    scan_tiles(const T* in, T* out, std::size_t n, const T* carries, Op op, T identity) {
  std::size_t i = (std::size_t)blockIdx.x * TILE + threadIdx.x;
  T x = tile_inclusive(i < n ? in[i] : identity, op);
  if (blockIdx.x > 0) x = op(carries[blockIdx.x - 1], x);
  if (i < n) out[i] = x;
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  std::size_t tiles = (n + TILE - 1) / TILE;
  T* carries = nullptr;
  if (tiles > 1) {
    T* totals = workspace.alloc<T>(tiles);
    carries = workspace.alloc<T>(tiles);
    tile_totals<<<tiles, TILE>>>(in, n, totals, op, identity);
    reduce_then_scan(totals, carries, tiles, op, identity, workspace);
  }
  scan_tiles<<<tiles, TILE>>>(in, out, n, carries, op, identity);
}

}  // namespace scan
