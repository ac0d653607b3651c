// One element a thread. The warp takes a ballot, and the lowest lane that saw a true sets the answer.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void clear_answer(int* any) { *any = 0; }

__global__ void vote_kernel(const bool* in, std::size_t n, int* any) {
  const std::size_t i = static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  const unsigned ballot = __ballot_sync(0xffffffff, i < n && in[i]);
  const int lane = threadIdx.x % 32;
  if (lane == __ffs(ballot) - 1) atomicOr(any, 1);
}

void vote(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  constexpr unsigned threads = 256;
  clear_answer<<<1, 1>>>(any);
  if (n > 0) vote_kernel<<<(n + threads - 1) / threads, threads>>>(in, n, any);
}

}  // namespace logical_or
