// Sklansky warp scan: divide and conquer. Once both halves of a group are scanned, every lane of the right half joins
// on the left half's total, which its last lane holds.
//
// Work: 80 applications, 16 at each step. Steps: 5. One lane feeds up to 16, which costs a circuit dearly and a
// shuffle nothing.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

/// Inclusive scan over the 32 lanes of each warp.
template <class T, class Op>
__device__ T sklansky(T x, Op op, T /*identity*/) {
  constexpr int warp_threads = 32;
  constexpr unsigned all_lanes = 0xffffffffU;
  const auto lane = static_cast<int>(threadIdx.x % warp_threads);
#pragma unroll
  for (int half = 1; half < warp_threads; half *= 2) {
    const int group = 2 * half;
    const T left_total = __shfl_sync(all_lanes, x, half - 1, group);  // the source lane counts from the group's start
    if (lane % group >= half) {
      x = op(left_total, x);
    }
  }
  return x;
}

}  // namespace warp_scan
