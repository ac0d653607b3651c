#pragma once

#include <spanlab/assignment.cuh>

namespace plain {

__global__ void look(const std::uint8_t* in, std::uint32_t* largest, std::uint32_t* counts, std::size_t n) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (i >= n) return;
  atomicMax(largest, in[i]);
  atomicAdd(&counts[in[i] % 4], 1);
}

inline void tally(const std::uint8_t* in, std::uint32_t* largest, std::uint32_t* bins, std::size_t n,
                  spanlab::Workspace& workspace) {
  auto* counts = workspace.alloc<std::uint32_t>(4);
  cudaMemset(largest, 0, sizeof *largest);
  cudaMemset(counts, 0, 4 * sizeof *counts);
  look<<<n / 256 + 1, 256>>>(in, largest, counts, n);
  cudaMemcpy(bins, counts, 4 * sizeof *counts, cudaMemcpyDeviceToDevice);
}

}  // namespace plain
