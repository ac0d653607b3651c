// task: warp_scan/sklansky
// expect: passed
// With cooperative groups, the source lane worked out from the lane's bits, and the identity in the left halves.
#pragma once

#include <cooperative_groups.h>

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T sklansky(T x, Op op, T identity) {
  const auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  const unsigned lane = warp.thread_rank();
  for (unsigned bit = 0; bit < 5; ++bit) {
    const T total = warp.shfl(x, ((lane >> bit << bit) + 31) % 32);
    x = op((lane >> bit & 1) != 0 ? total : identity, x);
  }
  return x;
}

}  // namespace warp_scan
