// Brent-Kung warp scan. On the way up, the last lane of each group of 2, 4, ... 32 gets the group's total. On the way
// down, each finished prefix is joined to the partial total half a group to its right.
//
// Work: 57 applications, 31 up and 26 down. Steps: 9. It does the least work of the three networks and takes the
// longest, since a warp pays for a step however few lanes take part.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

/// Inclusive scan over the 32 lanes of each warp.
template <class T, class Op>
__device__ T brent_kung(T x, Op op, T /*identity*/) {
  constexpr unsigned warp_threads = 32;
  constexpr unsigned all_lanes = 0xffffffffU;
  const unsigned position = threadIdx.x % warp_threads + 1;
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const T left_total = __shfl_up_sync(all_lanes, x, distance);
    if (position % (2 * distance) == 0) {
      x = op(left_total, x);
    }
  }
#pragma unroll
  for (unsigned distance = warp_threads / 4; distance > 0; distance /= 2) {
    const T prefix = __shfl_up_sync(all_lanes, x, distance);
    if (position % (2 * distance) == distance && position > distance) {
      x = op(prefix, x);
    }
  }
  return x;
}

}  // namespace warp_scan
