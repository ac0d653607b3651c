// task: scan/hillis_steele
// expect: passed
// Doubling in shared memory, a tile at a time. Doubling in global memory then scans the totals, and they are joined in.
#pragma once

#include <utility>

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned tile = 1024;

template <class T, class Op>
__global__ void scan_tiles(const T* in, T* out, T* totals, std::size_t n, Op op, T identity) {
  __shared__ T cells[tile];
  const std::size_t i = std::size_t{blockIdx.x} * tile + threadIdx.x;
  T x = i < n ? in[i] : identity;
  for (unsigned distance = 1; distance < tile; distance *= 2) {
    cells[threadIdx.x] = x;
    __syncthreads();
    if (threadIdx.x >= distance) x = op(cells[threadIdx.x - distance], x);
    __syncthreads();
  }
  if (i < n) out[i] = x;
  if (threadIdx.x == tile - 1) totals[blockIdx.x] = x;
}

template <class T, class Op>
__global__ void level(const T* from, T* to, unsigned count, unsigned distance, Op op) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = i < distance ? from[i] : op(from[i - distance], from[i]);
}

template <class T, class Op>
__global__ void join_in(const T* prefixes, T* out, std::size_t n, Op op) {
  const std::size_t i = (blockIdx.x + std::size_t{1}) * tile + threadIdx.x;
  if (i < n) out[i] = op(prefixes[blockIdx.x], out[i]);
}

template <class T, class Op>
void hillis_steele(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  const unsigned tiles = n / tile + 1;
  T* totals = workspace.alloc<T>(tiles);
  T* spare = workspace.alloc<T>(tiles);
  scan_tiles<<<tiles, tile>>>(in, out, totals, n, op, identity);
  for (unsigned distance = 1; distance < tiles; distance *= 2) {
    level<<<tiles / 64 + 1, 64>>>(totals, spare, tiles, distance, op);
    std::swap(totals, spare);
  }
  join_in<<<tiles, tile>>>(totals, out, n, op);
}

}  // namespace scan
