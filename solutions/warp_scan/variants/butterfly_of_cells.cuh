// task: warp_scan/sklansky
// expect: passed
// In shared memory. The lower 16 lanes make all the joins of a step, each on one cell of a right half.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T sklansky(T x, Op op, T /*identity*/) {
  __shared__ T storage[1024];
  T* const cells = storage + (threadIdx.x & ~31U);
  const unsigned lane = threadIdx.x & 31;
  cells[lane] = x;
  for (unsigned half = 1; half < 32; half *= 2) {
    __syncwarp();
    const unsigned middle = lane / half * 2 * half + half;
    if (lane < 16) cells[middle + lane % half] = op(cells[middle - 1], cells[middle + lane % half]);
  }
  __syncwarp();
  return cells[lane];
}

}  // namespace warp_scan
