// Kogge-Stone warp scan: at each step every lane joins on the value `distance` lanes to its left, so the stretch that
// it covers doubles.
//
// Work: 129 applications, against the 31 of a loop. Steps: 5, the fewest possible. A warp pays for a step however few
// lanes take part, so the extra work is free and the steps are the whole cost.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

/// Inclusive scan over the 32 lanes of each warp.
template <class T, class Op>
__device__ T kogge_stone(T x, Op op, T /*identity*/) {
  constexpr unsigned warp_threads = 32;
  constexpr unsigned all_lanes = 0xffffffffU;
  const unsigned lane = threadIdx.x % warp_threads;
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const T left = __shfl_up_sync(all_lanes, x, distance);
    if (lane >= distance) {
      x = op(left, x);
    }
  }
  return x;
}

}  // namespace warp_scan
