// task: warp_scan/kogge_stone
// expect: passed
// Every lane applies op at every step, with no branch, and the low ones throw the result away.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <unsigned Distance = 1, class T, class Op>
__device__ T kogge_stone(T x, Op op, T identity) {
  const unsigned lane = threadIdx.x & 31;
  const T joined = op(__shfl_sync(~0U, x, lane - Distance), x);
  x = lane < Distance ? x : joined;
  if constexpr (Distance < 16) x = kogge_stone<2 * Distance>(x, op, identity);
  return x;
}

}  // namespace warp_scan
