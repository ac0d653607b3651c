// Kogge-Stone on (flag, value) pairs: a lane stops joining once its flag says that it has reached a head.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T segmented(T x, bool head, Op op, T identity) {
  constexpr unsigned FULL_MASK = 0xffffffffu;
  int reached = head || (threadIdx.x & 31) == 0;
#pragma unroll
  for (int d = 1; d < 32; d <<= 1) {
    T left = __shfl_up_sync(FULL_MASK, x, d);
    int left_reached = __shfl_up_sync(FULL_MASK, reached, d);
    if (!reached) {
      x = op(left, x);
      reached = left_reached;
    }
  }
  return x;
}

}  // namespace warp_scan
