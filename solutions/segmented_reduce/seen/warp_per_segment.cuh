// Warps stride over the segments. The lanes take a segment's elements in turn, then shuffle their totals down.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

template <class T, class Op>
__global__ void vector_kernel(const T* in, const std::uint32_t* offsets, int m, T* out, Op op, T identity) {
  int lane = threadIdx.x % 32;
  int warps = gridDim.x * blockDim.x / 32;
  for (int s = (blockIdx.x * blockDim.x + threadIdx.x) / 32; s < m; s += warps) {
    int end = offsets[s + 1];
    T total = identity;
    for (int i = offsets[s] + lane; i < end; i += 32) total = op(total, in[i]);
    for (int d = 16; d > 0; d /= 2) total = op(total, __shfl_down_sync(0xffffffff, total, d));
    if (lane == 0) out[s] = total;
  }
}

template <class T, class Op>
void warp_per_segment(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                      T identity, spanlab::Workspace& workspace) {
  if (m == 0) return;
  int blocks = (int)std::min<std::size_t>((m + 7) / 8, 4096);
  vector_kernel<<<blocks, 256>>>(in, offsets, (int)m, out, op, identity);
}

}  // namespace segmented_reduce
