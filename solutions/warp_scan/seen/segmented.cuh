// Kogge-Stone on pairs of a value and a flag. A lane stops joining once it has taken in a head.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T segmented(T x, bool head, Op op, T identity) {
  int lane = threadIdx.x & 31;
  int done = head;
  for (int d = 1; d < 32; d <<= 1) {
    T left = __shfl_up_sync(0xffffffff, x, d);
    int left_done = __shfl_up_sync(0xffffffff, done, d);
    if (lane >= d && !done) {
      x = op(left, x);
      done = left_done;
    }
  }
  return x;
}

}  // namespace warp_scan
