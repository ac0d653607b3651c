// Each thread loops over one segment. The loop is unrolled, so that a long segment has many loads in flight.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

template <class T, class Op>
__global__ void scalar_kernel(const T* in, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity) {
  std::size_t s = (std::size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= m) return;
  std::size_t end = offsets[s + 1];
  T total = identity;
#pragma unroll 32
  for (std::size_t i = offsets[s]; i < end; ++i) total = op(total, in[i]);
  out[s] = total;
}

template <class T, class Op>
void thread_per_segment(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                        T identity, spanlab::Workspace& workspace) {
  if (m == 0) return;
  scalar_kernel<<<(m + 127) / 128, 128>>>(in, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
