// task: logical_or/vote
// expect: passed
// There is no vote instruction. The lanes that saw a true form a group, and its first member writes.
#pragma once

#include <cooperative_groups.h>

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, int* any) {
  const std::size_t i = cooperative_groups::this_grid().thread_rank();
  if (i >= n || !in[i]) return;
  if (cooperative_groups::coalesced_threads().thread_rank() == 0) atomicExch(any, 1);
}

void vote(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemset(any, 0, sizeof(*any));
  search<<<n / 96 + 1, 96>>>(in, n, any);
}

}  // namespace logical_or
