// Five shuffles up, with a distance that doubles.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T kogge_stone(T x, Op op, T identity) {
  int lane = threadIdx.x % 32;
  for (int d = 1; d < 32; d *= 2) {
    T left = __shfl_up_sync(0xffffffff, x, d);
    if (lane >= d) x = op(left, x);
  }
  return x;
}

}  // namespace warp_scan
