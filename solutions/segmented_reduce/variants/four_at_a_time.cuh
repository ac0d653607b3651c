// task: segmented_reduce/thread_per_segment
// expect: passed
// A thread joins four values in a small tree, and then joins that to its total, so its chain is a quarter as long.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

template <class T, class Op>
__global__ void fold(const T* __restrict__ in, const std::uint32_t* __restrict__ offsets, std::size_t m, T* out, Op op,
                     T identity) {
  const std::size_t s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= m) return;
  const T* next = in + offsets[s];
  const T* const end = in + offsets[s + 1];
  T total = identity;
  for (; end - next >= 4; next += 4) total = op(total, op(op(next[0], next[1]), op(next[2], next[3])));
  while (next != end) total = op(total, *next++);
  out[s] = total;
}

template <class T, class Op>
void thread_per_segment(const T* in, std::size_t, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                        T identity, spanlab::Workspace&) {
  fold<<<m / 32 + 1, 32>>>(in, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
