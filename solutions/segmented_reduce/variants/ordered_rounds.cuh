// task: segmented_reduce/warp_per_segment
// expect: passed
// Keeps the order: the warp reduces 32 neighbours at a time. A fixed grid strides over the segments.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

template <class T, class Op>
__global__ void rounds(const T* in, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity) {
  const unsigned lane = threadIdx.x;
  for (std::size_t s = blockIdx.x; s < m; s += gridDim.x) {
    T total = identity;
    for (std::size_t first = offsets[s]; first < offsets[s + 1]; first += 32) {
      T value = first + lane < offsets[s + 1] ? in[first + lane] : identity;
      for (unsigned distance = 1; distance < 32; distance *= 2) {
        const T right = __shfl_down_sync(~0U, value, distance);
        if (lane % (2 * distance) == 0) value = op(value, right);
      }
      if (lane == 0) total = op(total, value);
    }
    if (lane == 0) out[s] = total;
  }
}

template <class T, class Op>
void warp_per_segment(const T* in, std::size_t, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                      spanlab::Workspace&) {
  rounds<<<128, 32>>>(in, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
