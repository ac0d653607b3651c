// Block scan from warp scans: every warp scans its own values, the warps' totals are scanned, and every thread joins on
// the total of the warps before its own.
//
// Work: about 5 applications a thread. Span: 5, and one for each warp. Barriers: 2.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {
namespace two_level {

constexpr unsigned warp_threads = 32;
constexpr unsigned max_warps = 32;
constexpr unsigned all_lanes = 0xffffffffU;
/// Totals that are loaded at once: 16 bytes of the smaller types.
constexpr unsigned group_size = 4;

/// Inclusive Kogge-Stone scan of a warp.
template <class T, class Op>
__device__ T scan_warp(T x, Op op) {
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const T left = __shfl_up_sync(all_lanes, x, distance);
    const bool has_left = (threadIdx.x & (warp_threads - distance)) != 0;  // lane >= distance, in one instruction
    if (has_left) {
      x = op(left, x);
    }
  }
  return x;
}

/// Exclusive scan of the warps' totals, by one thread. A second warp scan would have less span, but the whole block
/// waits here, and a shuffle takes as long as several additions: up to 256 threads, this is the quicker.
/// The last group may take in totals that no warp wrote. They reach only prefixes that no warp reads.
template <class T, class Op>
__device__ void scan_totals(const T* totals, T* prefixes, unsigned warps, Op op, T identity) {
  T sum = identity;
#pragma unroll
  for (unsigned first = 0; first < max_warps; first += group_size) {
    if (first > 0 && first >= warps) {
      break;
    }
#pragma unroll
    for (unsigned warp = first; warp < first + group_size; ++warp) {
      prefixes[warp] = sum;
      sum = op(sum, totals[warp]);
    }
  }
}

}  // namespace two_level

/// Inclusive scan over a block of whole warps. Calls may follow each other with no barrier between.
template <class T, class Op>
__device__ T block(T x, Op op, T identity) {
  using namespace two_level;
  // With two arrays, a fast warp's next total cannot overwrite a prefix that a slow warp still needs.
  __shared__ __align__(16) T totals[max_warps];
  __shared__ __align__(16) T prefixes[max_warps];
  const unsigned warp = threadIdx.x / warp_threads;

  x = scan_warp(x, op);
  if (threadIdx.x % warp_threads == warp_threads - 1) {
    totals[warp] = x;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    scan_totals(totals, prefixes, blockDim.x / warp_threads, op, identity);
  }
  __syncthreads();
  return op(prefixes[warp], x);
}

}  // namespace warp_scan
