// Zero the bins, and let a fixed grid stride over the input with one global atomic for each byte.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void histo_kernel(const std::uint8_t* in, long n, std::uint32_t* bins) {
  long i = threadIdx.x + blockIdx.x * blockDim.x;
  int stride = blockDim.x * gridDim.x;
  while (i < n) {
    atomicAdd(&bins[in[i]], 1);
    i += stride;
  }
}

inline void global_atomics(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemset(bins, 0, 256 * sizeof(std::uint32_t));
  histo_kernel<<<120, 256>>>(in, n, bins);
}

}  // namespace histogram
