// task: warp_scan/block
// expect: passed
// Raking: each lane of the first warp walks over a stretch of the block's values, before and after a warp scan.
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T block(T x, Op op, T identity) {
  __shared__ T values[1024];
  values[threadIdx.x] = x;
  __syncthreads();
  if (threadIdx.x < 32) {
    const unsigned length = blockDim.x / 32;
    T* const stretch = values + threadIdx.x * length;
    T sum = identity;
    for (unsigned k = 0; k < length; ++k) sum = op(sum, stretch[k]);
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      const T left = __shfl_up_sync(~0U, sum, distance);
      if (threadIdx.x >= distance) sum = op(left, sum);
    }
    sum = __shfl_up_sync(~0U, sum, 1);
    if (threadIdx.x == 0) sum = identity;
    for (unsigned k = 0; k < length; ++k) stretch[k] = sum = op(sum, stretch[k]);
  }
  __syncthreads();
  return values[threadIdx.x];
}

}  // namespace warp_scan
