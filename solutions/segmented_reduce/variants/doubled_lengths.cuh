// task: segmented_reduce/offsets
// expect: passed
// No library: the lengths are shifted right by one, and scanned by doubling.
#pragma once

#include <utility>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

__global__ void shift(const std::uint32_t* lengths, std::size_t m, std::uint32_t* sums) {
  const std::size_t s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s <= m) sums[s] = s == 0 ? 0 : lengths[s - 1];
}

__global__ void double_up(const std::uint32_t* from, std::uint32_t* to, std::size_t m, std::size_t distance) {
  const std::size_t s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s <= m) to[s] = from[s] + (s >= distance ? from[s - distance] : 0);
}

inline void offsets(const std::uint32_t* lengths, std::size_t m, std::uint32_t* result, spanlab::Workspace& workspace) {
  auto* from = workspace.alloc<std::uint32_t>(m + 1);
  auto* to = workspace.alloc<std::uint32_t>(m + 1);
  shift<<<m / 128 + 1, 128>>>(lengths, m, from);
  for (std::size_t distance = 1; distance <= m; distance *= 2) {
    double_up<<<m / 128 + 1, 128>>>(from, to, m, distance);
    std::swap(from, to);
  }
  cudaMemcpy(result, from, (m + 1) * sizeof(*result), cudaMemcpyDeviceToDevice);
}

}  // namespace segmented_reduce
