// A thread for each segment: the CSR scalar kernel. The work is n and nothing is shared, but the span is the longest
// segment, and neighbouring threads read a whole segment apart.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned block_size = 256;

template <class T, class Op>
__global__ void reduce_segments(const T* in, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity) {
  const std::size_t segment = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (segment >= m) return;
  const std::uint32_t end = offsets[segment + 1];
  T total = identity;
  for (std::uint32_t i = offsets[segment]; i < end; ++i) total = op(total, in[i]);
  out[segment] = total;
}

template <class T, class Op>
void thread_per_segment(const T* in, std::size_t /*n*/, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                        T identity, spanlab::Workspace& /*workspace*/) {
  if (m == 0) return;
  reduce_segments<<<(m + block_size - 1) / block_size, block_size>>>(in, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
