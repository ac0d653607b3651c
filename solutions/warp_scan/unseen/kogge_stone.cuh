// Five shuffles upwards, at distances 1, 2, 4, 8 and 16. A lane joins when it has a neighbour that far to its left.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T kogge_stone(T x, Op op, T identity) {
  const int lane = threadIdx.x % warpSize;
  for (int offset = 1; offset < warpSize; offset *= 2) {
    T left = __shfl_up_sync(0xffffffff, x, offset);
    if (lane >= offset) x = op(left, x);
  }
  return x;
}

}  // namespace warp_scan
