// task: logical_or/vote
// expect: passed
// A fixed grid strides over the input, and a ballot picks the lowest lane that saw a true.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, int* any) {
  bool mine = false;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine = mine || in[i];
  const int finders = __ballot_sync(~0U, mine);
  if (threadIdx.x % 32 + 1 == __ffs(finders)) atomicExch(any, 1);
}

void vote(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemset(any, 0, sizeof(*any));
  search<<<40, 128>>>(in, n, any);
}

}  // namespace logical_or
