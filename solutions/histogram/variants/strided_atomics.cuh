// task: histogram/global_atomics
// expect: passed
// A kernel clears the bins, and a fixed grid strides over the input.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void zero(std::uint32_t* bins) { bins[threadIdx.x] = 0; }

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicInc(bins + in[i], ~0U);
  }
}

inline void global_atomics(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  zero<<<1, 256>>>(bins);
  tally<<<20, 96>>>(in, n, bins);
}

}  // namespace histogram
