// The textbook's two trees over a row of shared memory for each warp: lane k does the kth join of each level.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T brent_kung(T x, Op op, T identity) {
  __shared__ T rows[32][32];
  T* row = rows[threadIdx.x / 32];
  const unsigned lane = threadIdx.x % 32;
  row[lane] = x;

  for (unsigned stride = 1; stride < 32; stride *= 2) {
    __syncwarp();
    unsigned index = (lane + 1) * 2 * stride - 1;
    if (index < 32) row[index] = op(row[index - stride], row[index]);
  }
  for (unsigned stride = 8; stride > 0; stride /= 2) {
    __syncwarp();
    unsigned index = (lane + 1) * 2 * stride - 1;
    if (index + stride < 32) row[index + stride] = op(row[index], row[index + stride]);
  }
  __syncwarp();
  return row[lane];
}

}  // namespace warp_scan
