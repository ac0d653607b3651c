// OR with a vote: the lanes of a warp pool what they saw, and one of them writes for all.
//
// Work n, span 1, queued span n / 32. Today's hardware merges a warp's stores to one address anyway, so this is no
// faster than the scatter.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr unsigned block_size = 256;
constexpr unsigned warp_threads = 32;
constexpr unsigned all_lanes = 0xffffffffU;

__global__ void vote_in_warps(const bool* in, std::size_t n, int* any) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  // Lanes past the end stay for the vote, since the mask names them.
  const bool found = __any_sync(all_lanes, i < n && in[i]);
  if (found && threadIdx.x % warp_threads == 0) *any = 1;
}

inline void vote(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(int));
  const auto blocks = static_cast<unsigned>((n + block_size - 1) / block_size);
  if (blocks > 0) vote_in_warps<<<blocks, block_size>>>(in, n, any);
}

}  // namespace logical_or
