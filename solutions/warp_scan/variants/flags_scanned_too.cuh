// task: warp_scan/segmented
// expect: passed
// Scans pairs of a flag and a value. Every lane joins at every step, and keeps the result only if it may.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T segmented(T x, bool head, Op op, T /*identity*/) {
  int closed = head || threadIdx.x % 32 == 0 ? 1 : 0;
  for (int d = 1; d < 32; d *= 2) {
    const T joined = op(__shfl_up_sync(~0U, x, d), x);
    const int left_closed = __shfl_up_sync(~0U, closed, d);
    if (closed == 0) x = joined;
    closed |= left_closed;
  }
  return x;
}

}  // namespace warp_scan
