// task: histogram/tuned
// expect: passed
// Half as many copies as banks, 4-byte loads, and a merge that is full of conflicts.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned copies = 16;

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t counts[256 * copies];
  for (unsigned copy = 0; copy < copies; ++copy) counts[copy * 256 + threadIdx.x] = 0;
  __syncthreads();
  std::uint32_t* const mine = counts + threadIdx.x % copies;
  const std::size_t thread = blockIdx.x * 256 + threadIdx.x;
  for (std::size_t i = thread; i < n / 4; i += gridDim.x * 256) {
    const uchar4 four = reinterpret_cast<const uchar4*>(in)[i];
    const unsigned values[] = {four.x, four.y, four.z, four.w};
    for (const unsigned value : values) atomicAdd(mine + value * copies, 1);
  }
  if (n / 4 * 4 + thread < n) atomicAdd(mine + in[n / 4 * 4 + thread] * copies, 1);
  __syncthreads();
  std::uint32_t sum = 0;
  for (unsigned copy = 0; copy < copies; ++copy) sum += counts[threadIdx.x * copies + copy];
  atomicAdd(bins + threadIdx.x, sum);
}

inline void tuned(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  cudaMemset(bins, 0, 256 * sizeof(*bins));
  tally<<<std::min(n / 8192 + 1, std::size_t{528}), 256>>>(in, n, bins);
}

}  // namespace histogram
