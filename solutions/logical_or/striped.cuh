// OR with a cell for each lane: no two lanes of a warp write to one address, or even to one bank. The first warp then
// reduces the 32 cells in five steps, and one thread writes the outcome.
//
// Work n, span 1 + 5, queued span n / 256.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr unsigned block_size = 256;
constexpr unsigned warp_threads = 32;
constexpr unsigned all_lanes = 0xffffffffU;

__global__ void mark_stripes(const bool* in, std::size_t n, int* any) {
  __shared__ int cells[warp_threads];
  const unsigned lane = threadIdx.x % warp_threads;
  const bool in_first_warp = threadIdx.x < warp_threads;
  if (in_first_warp) cells[lane] = 0;
  __syncthreads();
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < n && in[i]) cells[lane] = 1;
  __syncthreads();
  if (!in_first_warp) return;

  int found = cells[lane];
  for (unsigned half = warp_threads / 2; half > 0; half /= 2) found |= __shfl_down_sync(all_lanes, found, half);
  if (lane == 0 && found != 0) *any = 1;
}

inline void striped(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(int));
  const auto blocks = static_cast<unsigned>((n + block_size - 1) / block_size);
  if (blocks > 0) mark_stripes<<<blocks, block_size>>>(in, n, any);
}

}  // namespace logical_or
