// A warp for each segment: the CSR vector kernel (Bell and Garland, 2009). The lanes stride through the segment, so
// their loads coalesce, and a tree of shuffles joins their totals. Striding reorders the elements, so op must commute.
// The span is longest / 32 + 5, and a short segment leaves most of its lanes idle.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffff'ffff;
constexpr unsigned block_warps = 8;

/// Lane 0 gets the total of all the lanes' values.
template <class T, class Op>
__device__ T warp_reduce(T value, Op op) {
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    value = op(value, __shfl_down_sync(all_lanes, value, distance));
  }
  return value;
}

template <class T, class Op>
__global__ void reduce_segments(const T* in, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity) {
  const std::size_t segment = std::size_t{blockIdx.x} * block_warps + threadIdx.x / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  if (segment >= m) return;  // a whole warp leaves, so no shuffle misses a lane
  const std::size_t end = offsets[segment + 1];
  T total = identity;
  for (std::size_t i = std::size_t{offsets[segment]} + lane; i < end; i += warp_size) total = op(total, in[i]);
  total = warp_reduce(total, op);
  if (lane == 0) out[segment] = total;
}

template <class T, class Op>
void warp_per_segment(const T* in, std::size_t /*n*/, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                      T identity, spanlab::Workspace& /*workspace*/) {
  if (m == 0) return;
  reduce_segments<<<(m + block_warps - 1) / block_warps, block_warps * warp_size>>>(in, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
