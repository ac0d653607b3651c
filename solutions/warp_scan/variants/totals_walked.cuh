// task: warp_scan/block
// expect: passed
// Each thread walks over the totals of the warps before its own.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T block(T x, Op op, T identity) {
  __shared__ T totals[32];
  const unsigned warp = threadIdx.x / 32;
  for (unsigned d = 1; d < 32; d *= 2) {
    const T left = __shfl_up_sync(~0U, x, d);
    if (threadIdx.x % 32 >= d) x = op(left, x);
  }
  if (threadIdx.x % 32 == 31) totals[warp] = x;
  __syncthreads();
  T before = identity;
  for (unsigned w = 0; w < warp; ++w) before = op(before, totals[w]);
  __syncthreads();  // before the next call's write
  return op(before, x);
}

}  // namespace warp_scan
