// Block scan from warp scans: every warp scans its own values, the first warp scans the warps' totals, and every thread
// joins on the total of the warps before its own.
//
// Work: about 5 applications a thread. Span: at most 11. Barriers: 2.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {
namespace two_level {

constexpr unsigned warp_threads = 32;
constexpr unsigned max_warps = 32;
constexpr unsigned all_lanes = 0xffffffffU;

/// Inclusive Kogge-Stone scan of the first `Lanes` lanes of a warp.
template <unsigned Lanes, class T, class Op>
__device__ T scan_lanes(T x, Op op) {
#pragma unroll
  for (unsigned distance = 1; distance < Lanes; distance *= 2) {
    const T left = __shfl_up_sync(all_lanes, x, distance);
    if (threadIdx.x % warp_threads >= distance) {
      x = op(left, x);
    }
  }
  return x;
}

/// Picks the shortest scan that covers `lanes`. The whole block waits for it, and one choice made first is quicker than
/// a test after every step.
template <unsigned Lanes = warp_threads, class T, class Op>
__device__ T scan_few_lanes(T x, Op op, unsigned lanes) {
  if constexpr (Lanes > 2) {
    if (lanes <= Lanes / 2) {
      return scan_few_lanes<Lanes / 2>(x, op, lanes);
    }
  }
  return scan_lanes<Lanes>(x, op);
}

}  // namespace two_level

/// Inclusive scan over a block of whole warps. Calls may follow each other with no barrier between.
template <class T, class Op>
__device__ T block(T x, Op op, T /*identity*/) {
  using namespace two_level;
  // With two arrays, a fast warp's next total cannot overwrite a prefix that a slow warp still needs.
  __shared__ T totals[max_warps];
  __shared__ T prefixes[max_warps];
  const unsigned warp = threadIdx.x / warp_threads;
  const unsigned lane = threadIdx.x % warp_threads;
  const unsigned warps = blockDim.x / warp_threads;

  x = scan_lanes<warp_threads>(x, op);
  if (lane == warp_threads - 1) {
    totals[warp] = x;
  }
  __syncthreads();
  if (warp == 0) {
    // Spare lanes reread the last total, and their results are never used.
    prefixes[lane] = scan_few_lanes(totals[min(lane, warps - 1)], op, warps);
  }
  __syncthreads();
  return warp == 0 ? x : op(prefixes[warp - 1], x);
}

}  // namespace warp_scan
