// task: scan/reduce_then_scan
// expect: passed
// A grid that just fills the GPU. Each warp walks over a stretch of its own, and one warp scans the totals.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace scan {

/// Scans `in` from `begin` to `end`, 32 at a time, and returns the total. It writes only if there is an `out`.
template <class T, class Op>
__device__ T walk(const T* in, T* out, std::size_t begin, std::size_t end, T sum, Op op, T identity) {
  for (std::size_t i = begin + threadIdx.x; i - threadIdx.x < end; i += warpSize) {
    T x = i < end ? in[i] : identity;
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      const T left = __shfl_up_sync(~0U, x, distance);
      if (threadIdx.x >= distance) x = op(left, x);
    }
    x = op(sum, x);
    if (out && i < end) out[i] = x;
    sum = __shfl_sync(~0U, x, 31);
  }
  return sum;
}

template <class T, class Op>
__global__ void pass(const T* in, T* out, T* sums, std::size_t n, Op op, T identity) {
  const std::size_t share = (n / gridDim.x / 32 + 1) * 32;
  const T before = out && blockIdx.x > 0 ? sums[blockIdx.x - 1] : identity;
  const T total = walk(in, out, blockIdx.x * share, min(n, (blockIdx.x + 1) * share), before, op, identity);
  if (!out && threadIdx.x == 0) sums[blockIdx.x] = total;
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  const std::size_t warps = std::min<std::size_t>(n / 256 + 1, 4 * multiprocessors);
  T* const sums = workspace.alloc<T>(warps);
  pass<T><<<warps, 32>>>(in, nullptr, sums, n, op, identity);
  pass<T><<<1, 32>>>(sums, sums, nullptr, warps, op, identity);
  pass<T><<<warps, 32>>>(in, out, sums, n, op, identity);
}

}  // namespace scan
