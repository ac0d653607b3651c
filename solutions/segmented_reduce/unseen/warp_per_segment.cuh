// CSR vector: the warps of a capped grid take segments in turn. Lanes stride over one, and meet in a butterfly.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned kWarps = 8;

template <class T, class Op>
__global__ void csr_vector(const T* __restrict__ in, const std::uint32_t* __restrict__ offsets, std::size_t m, T* out,
                           Op op, T identity) {
  const unsigned lane = threadIdx.x & 31;
  for (std::size_t s = blockIdx.x * kWarps + threadIdx.x / 32; s < m; s += gridDim.x * kWarps) {
    const std::size_t end = offsets[s + 1];
    T total = identity;
    for (std::size_t i = offsets[s] + lane; i < end; i += 32) total = op(total, in[i]);
    for (int mask = 16; mask > 0; mask >>= 1) total = op(total, __shfl_xor_sync(0xffffffff, total, mask));
    if (lane == 0) out[s] = total;
  }
}

template <class T, class Op>
void warp_per_segment(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                      T identity, spanlab::Workspace& workspace) {
  if (m == 0) return;
  const unsigned blocks = std::min<std::size_t>((m + kWarps - 1) / kWarps, 2048);
  csr_vector<<<blocks, 32 * kWarps>>>(in, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
