// With lanes counted from 1: multiples of 2d join on the way up, and odd multiples of d on the way down.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T brent_kung(T x, Op op, T identity) {
  int pos = threadIdx.x % 32 + 1;
  for (int d = 1; d <= 16; d *= 2) {
    T y = __shfl_up_sync(0xffffffff, x, d);
    if (pos % (2 * d) == 0) x = op(y, x);
  }
  for (int d = 8; d >= 1; d /= 2) {
    T y = __shfl_up_sync(0xffffffff, x, d);
    if (pos > d && pos % (2 * d) == d) x = op(y, x);
  }
  return x;
}

}  // namespace warp_scan
