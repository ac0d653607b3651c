// task: histogram/adaptive
// expect: passed
// A thread remembers its last byte as it strides. The grid is so large that at 2^20 each thread has only one.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  unsigned last = 0;
  std::uint32_t repeats = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x, ++repeats) {
    if (in[i] == last) continue;
    if (repeats > 0) atomicAdd(bins + last, repeats);
    last = in[i];
    repeats = 0;
  }
  if (repeats > 0) atomicAdd(bins + last, repeats);
}

inline void adaptive(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaMemset(bins, 0, 256 * sizeof(*bins));
  tally<<<std::min<std::size_t>(n / 512 + 1, 24 * multiprocessors), 512>>>(in, n, bins);
}

}  // namespace histogram
