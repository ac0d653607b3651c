// task: warp_scan/brent_kung
// expect: passed
// A recursion on the lanes that are left: join pairs, scan the sums, and fill in the lanes between them.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

/// Scans the lanes whose number, counted from 1, is a multiple of `Stride`.
template <unsigned Stride = 1, class T, class Op>
__device__ T brent_kung(T x, Op op, T identity) {
  if constexpr (Stride < 32) {
    const unsigned place = (threadIdx.x % 32 + 1) % (2 * Stride);
    const T partner = __shfl_xor_sync(~0U, x, Stride);
    x = op(place == 0 ? partner : identity, x);
    x = brent_kung<2 * Stride>(x, op, identity);
    const T finished = __shfl_up_sync(~0U, x, Stride);
    x = op(place == Stride && threadIdx.x % 32 >= Stride ? finished : identity, x);
  }
  return x;
}

}  // namespace warp_scan
