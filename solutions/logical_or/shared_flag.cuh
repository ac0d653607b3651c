// OR with a flag in shared memory: a block's threads scatter into it, and one thread writes it out.
//
// Work n, span 1, queued span n / 256. The other collisions stay on the chip, and each block has its own.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr unsigned block_size = 256;

__global__ void flag_in_blocks(const bool* in, std::size_t n, int* any) {
  __shared__ bool flag;
  if (threadIdx.x == 0) flag = false;
  __syncthreads();
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < n && in[i]) flag = true;
  __syncthreads();
  if (threadIdx.x == 0 && flag) *any = 1;
}

inline void shared_flag(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(int));
  const auto blocks = static_cast<unsigned>((n + block_size - 1) / block_size);
  if (blocks > 0) flag_in_blocks<<<blocks, block_size>>>(in, n, any);
}

}  // namespace logical_or
