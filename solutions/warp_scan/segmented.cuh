// Segmented warp scan: Kogge-Stone, in which a lane reaches back only as far as its segment's head. One ballot tells
// every lane where that is, so the flags need no scan of their own.
//
// Work: at most 129 applications. Steps: at most 5, whatever the segments.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

/// Inclusive scan of each run of lanes that starts at a head or at lane 0.
template <class T, class Op>
__device__ T segmented(T x, bool head, Op op, T /*identity*/) {
  constexpr unsigned warp_threads = 32;
  constexpr unsigned all_lanes = 0xffffffffU;
  const unsigned lane = threadIdx.x % warp_threads;
  const unsigned heads = __ballot_sync(all_lanes, head) | 1U;
  // With this lane's bit shifted to the top, the leading zeros are the lanes that follow the head.
  const unsigned lanes_since_head = __clz(static_cast<int>(heads << (warp_threads - 1 - lane)));
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const T left = __shfl_up_sync(all_lanes, x, distance);
    if (lanes_since_head >= distance) {
      x = op(left, x);
    }
  }
  return x;
}

}  // namespace warp_scan
