// task: histogram/adaptive
// expect: passed
// The lanes of a warp that hold one value elect one of them to add their number.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

__global__ void tally(const std::uint8_t* in, std::size_t n, std::uint32_t* bins) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const unsigned present = __ballot_sync(~0U, i < n);
  if (i >= n) return;
  const unsigned alike = __match_any_sync(present, static_cast<unsigned>(in[i]));
  if (__ffs(alike) - 1 == static_cast<int>(threadIdx.x % 32)) atomicAdd(bins + in[i], __popc(alike));
}

inline void adaptive(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace&) {
  cudaMemset(bins, 0, 256 * sizeof(*bins));
  tally<<<n / 128 + 1, 128>>>(in, n, bins);
}

}  // namespace histogram
