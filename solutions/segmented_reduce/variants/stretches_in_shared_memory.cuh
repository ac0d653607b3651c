// task: segmented_reduce/warp_per_segment
// expect: passed
// Each lane takes a stretch of the segment, and the first lane joins the lanes' totals out of shared memory.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned warps = 4;

template <class T, class Op>
__global__ void fold(const T* in, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity) {
  __shared__ T totals[warps][32];
  const std::size_t s = blockIdx.x * warps + threadIdx.y;
  if (s >= m) return;
  const std::size_t length = offsets[s + 1] - offsets[s];
  T total = identity;
  for (std::size_t i = length * threadIdx.x / 32; i < length * (threadIdx.x + 1) / 32; ++i) {
    total = op(total, in[offsets[s] + i]);
  }
  totals[threadIdx.y][threadIdx.x] = total;
  __syncwarp();
  if (threadIdx.x != 0) return;
  for (unsigned lane = 1; lane < 32; ++lane) total = op(total, totals[threadIdx.y][lane]);
  out[s] = total;
}

template <class T, class Op>
void warp_per_segment(const T* in, std::size_t, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                      spanlab::Workspace&) {
  fold<<<m / warps + 1, dim3(32, warps)>>>(in, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
