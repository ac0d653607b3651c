// A fixed grid strides over the input. Each block counts into a shared table and adds it to the bins.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void count_in_block(const std::uint8_t* in, int n, std::uint32_t* bins) {
  __shared__ unsigned table[256];
  table[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&table[in[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], table[threadIdx.x]);
}

inline void per_block(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  cudaMemset(bins, 0, 256 * sizeof(std::uint32_t));
  count_in_block<<<256, 256>>>(in, (int)n, bins);
}

}  // namespace histogram
