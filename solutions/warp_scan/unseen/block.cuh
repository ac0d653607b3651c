// Each warp scans its values and posts its total. Every warp then scans the totals for itself and picks its own prefix.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T scan_lanes(T x, int lane, Op op) {
  for (int d = 1; d < 32; d *= 2) {
    T y = __shfl_up_sync(~0u, x, d);
    if (lane >= d) x = op(y, x);
  }
  return x;
}

template <class T, class Op>
__device__ T block(T x, Op op, T identity) {
  __shared__ T totals[32];
  const int lane = threadIdx.x & 31;
  const int warp = threadIdx.x >> 5;

  x = scan_lanes(x, lane, op);
  if (lane == 31) totals[warp] = x;
  __syncthreads();
  T earlier = lane < warp ? totals[lane] : identity;
  __syncthreads();  // the next call overwrites the totals

  earlier = scan_lanes(earlier, lane, op);
  return op(__shfl_sync(~0u, earlier, 31), x);
}

}  // namespace warp_scan
