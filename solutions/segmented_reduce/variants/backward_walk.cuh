// task: segmented_reduce/thread_per_segment
// expect: passed
// A fixed grid strides over the segments, and walks each from its end.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

template <class T, class Op>
__global__ void walk_back(const T* in, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity) {
  for (std::size_t s = blockIdx.x * blockDim.x + threadIdx.x; s < m; s += gridDim.x * blockDim.x) {
    out[s] = identity;
    for (std::uint32_t i = offsets[s + 1]; i > offsets[s]; --i) out[s] = op(in[i - 1], out[s]);
  }
}

template <class T, class Op>
void thread_per_segment(const T* in, std::size_t, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                        T identity, spanlab::Workspace&) {
  walk_back<<<8, 64>>>(in, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
