// task: histogram/per_thread
// expect: passed
// A thread's table is a local array. It merges the bins that it used into a table of the block's.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t merged[256];
  for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x) merged[bin] = 0;
  __syncthreads();
  std::uint32_t mine[256] = {};
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) ++mine[in[i]];
  for (unsigned bin = 0; bin < 256; ++bin) {
    if (mine[bin] != 0) atomicAdd(&merged[bin], mine[bin]);
  }
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], merged[bin]);
}

inline void per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  cudaMemset(bins, 0, 256 * sizeof(*bins));
  tally<<<n / 2048 + 1, 64>>>(in, n, bins);
}

}  // namespace histogram
