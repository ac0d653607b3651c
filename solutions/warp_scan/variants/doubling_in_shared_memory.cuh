// task: warp_scan/kogge_stone
// expect: passed
// No shuffles: the lanes exchange values through shared memory, and the low ones join the identity.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T kogge_stone(T x, Op op, T identity) {
  __shared__ T values[1024];
  const unsigned t = threadIdx.x;
  for (unsigned d = 1; d < 32; d <<= 1) {
    values[t] = x;
    __syncwarp();
    const T left = (t & 31) >= d ? values[t - d] : identity;
    __syncwarp();  // before the next write
    x = op(left, x);
  }
  return x;
}

}  // namespace warp_scan
