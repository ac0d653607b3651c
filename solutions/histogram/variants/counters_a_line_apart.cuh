// task: histogram/global_atomics
// expect: passed
// The handout's experiment: each counter has a cache line of its own, and a second launch gathers them.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

struct alignas(128) Counter {
  std::uint32_t count;
};

__global__ void tally(const std::uint8_t* in, std::size_t n, Counter* counters) {
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  for (std::size_t i = first; i < min(n, first + 4); ++i) atomicAdd(&counters[in[i]].count, 1);
}

__global__ void gather(const Counter* counters, std::uint32_t* bins) {
  bins[threadIdx.x] = counters[threadIdx.x].count;
}

inline void global_atomics(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  auto* const counters = workspace.alloc<Counter>(256);
  cudaMemset(counters, 0, 256 * sizeof(Counter));
  tally<<<n / 512 + 1, 128>>>(in, n, counters);
  gather<<<1, 256>>>(counters, bins);
}

}  // namespace histogram
