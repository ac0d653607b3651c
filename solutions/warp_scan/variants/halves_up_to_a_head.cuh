// task: warp_scan/segmented
// expect: passed
// Sklansky's network. A lane takes the left half's total only if no head lies between them.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T segmented(T x, bool head, Op op, T /*identity*/) {
  const int lane = threadIdx.x % 32;
  const unsigned heads_so_far = __ballot_sync(~0U, head) & (~0U >> (31 - lane));
  const int start = 31 - __clz(heads_so_far | 1);
  for (int half = 1; half < 32; half *= 2) {
    const int middle = lane / half * half;
    const T left = __shfl_sync(~0U, x, max(middle - 1, 0));
    if ((lane & half) != 0 && start < middle) x = op(left, x);
  }
  return x;
}

}  // namespace warp_scan
