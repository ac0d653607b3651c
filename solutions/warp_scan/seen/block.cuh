// Every warp scans, warp 0 scans the warps' totals in shared memory, and each warp joins on what is before it.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T scan_warp(T x, Op op) {
  for (int d = 1; d < 32; d *= 2) {
    T y = __shfl_up_sync(0xffffffff, x, d);
    if (threadIdx.x % 32 >= d) x = op(y, x);
  }
  return x;
}

template <class T, class Op>
__device__ T block(T x, Op op, T identity) {
  __shared__ T totals[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32, warps = blockDim.x / 32;
  x = scan_warp(x, op);
  if (lane == 31) totals[warp] = x;
  __syncthreads();
  if (warp == 0) totals[lane] = scan_warp(lane < warps ? totals[lane] : identity, op);
  __syncthreads();
  if (warp > 0) x = op(totals[warp - 1], x);
  __syncthreads();
  return x;
}

}  // namespace warp_scan
