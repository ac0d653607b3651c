// A scan of one tile, whose loop stops a level early.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr int tile_size = 64;

template <class T, class Op>
__device__ T join_left(const T* cells, int i, int distance, Op op) {
  if (i < distance) return cells[i];
  const T left = cells[i - distance];
  return op(left, cells[i]);
}

template <class T, class Op>
__global__ void scan_tile(const T* in, T* out, std::size_t n, Op op, T identity) {
  __shared__ T tile[tile_size];
  const int t = static_cast<int>(threadIdx.x);
  tile[t] = threadIdx.x < n ? in[t] : identity;
  __syncthreads();  // loaded
  for (int d = 1; d < 8; d *= 2) {
    const T sum = join_left(tile, t, d, op);
    __syncthreads();  // read
    tile[t] = sum;
    __syncthreads();  // written
  }
  if (threadIdx.x < n) out[t] = tile[t];
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& /*workspace*/) {
  scan_tile<<<1, tile_size>>>(in, out, n, op, identity);
}

}  // namespace scan
