// CSR scalar: thread s folds segment s from left to right, starting from the identity.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

template <class T, class Op>
__global__ void csr_scalar(const T* in, const std::uint32_t* offsets, int m, T* out, Op op, T identity) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < m) {
    T total = identity;
    for (std::uint32_t j = offsets[row]; j < offsets[row + 1]; j++) total = op(total, in[j]);
    out[row] = total;
  }
}

template <class T, class Op>
void thread_per_segment(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                        T identity, spanlab::Workspace& workspace) {
  if (m == 0) return;
  const int threads = 64;
  csr_scalar<<<(m + threads - 1) / threads, threads>>>(in, offsets, static_cast<int>(m), out, op, identity);
}

}  // namespace segmented_reduce
