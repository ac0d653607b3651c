// At each step the lanes in a group's right half read the last lane of its left half.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T sklansky(T x, Op op, T identity) {
  const unsigned lane = threadIdx.x & 31;
#pragma unroll
  for (unsigned half = 1; half < 32; half <<= 1) {
    unsigned group_start = lane / (2 * half) * (2 * half);
    T total = __shfl_sync(0xffffffffu, x, group_start + half - 1);
    if (lane & half) x = op(total, x);
  }
  return x;
}

}  // namespace warp_scan
