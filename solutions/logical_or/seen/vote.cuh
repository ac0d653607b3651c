// One element a thread. The warp takes a ballot, and lane 0 writes if any bit is set.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void vote_kernel(const bool* in, std::size_t n, int* any) {
  std::size_t i = (std::size_t)blockIdx.x * blockDim.x + threadIdx.x;
  bool mine = i < n && in[i];
  unsigned votes = __ballot_sync(0xffffffff, mine);
  if (threadIdx.x % 32 == 0 && votes != 0) *any = 1;
}

void vote(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  cudaMemsetAsync(any, 0, sizeof(int));
  if (n > 0) vote_kernel<<<(n + 127) / 128, 128>>>(in, n, any);
}

}  // namespace logical_or
