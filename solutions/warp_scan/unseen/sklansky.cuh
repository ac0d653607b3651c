// Shuffles of growing width split the warp into groups. Each group's right half reads the last lane of its left half.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T sklansky(T x, Op op, T identity) {
#pragma unroll
  for (int width = 2; width <= 32; width <<= 1) {
    const int half = width / 2;
    const T left_total = __shfl_sync(0xffffffffu, x, half - 1, width);
    if (threadIdx.x % width >= half) x = op(left_total, x);
  }
  return x;
}

}  // namespace warp_scan
