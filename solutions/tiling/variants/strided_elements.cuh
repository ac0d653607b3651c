// task: tiling/transpose_naive
// expect: passed
// A fixed grid of one dimension strides over the output, so the stores are coalesced and the loads are not.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

__global__ void gather(const float* in, float* out, std::size_t m, std::size_t n) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < m * n; i += gridDim.x * blockDim.x) {
    out[i] = in[i % m * n + i / m];
  }
}

inline void transpose_naive(const float* in, float* out, std::size_t m, std::size_t n, spanlab::Workspace&) {
  gather<<<1024, 256>>>(in, out, m, n);
}

}  // namespace tiling
