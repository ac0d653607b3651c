// task: warp_scan/brent_kung
// expect: passed
// The lowest lanes make all the joins of a level, on cells that are not their own.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T brent_kung(T x, Op op, T /*identity*/) {
  __shared__ T storage[32][32];
  T* cells = storage[threadIdx.x / 32];
  const int lane = threadIdx.x % 32;
  const auto join = [&](int to, int stride) {
    if (to < 32) cells[to] = op(cells[to - stride], cells[to]);
    __syncwarp();
  };
  cells[lane] = x;
  __syncwarp();
  for (int stride = 1; stride <= 16; stride *= 2) join((lane + 1) * 2 * stride - 1, stride);
  for (int stride = 8; stride >= 1; stride /= 2) join((lane + 1) * 2 * stride - 1 + stride, stride);
  return cells[lane];
}

}  // namespace warp_scan
