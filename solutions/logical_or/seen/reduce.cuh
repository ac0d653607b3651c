// Each block ORs 512 elements with a tree in shared memory. Launch again on the results until one is left.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr int BLOCK = 512;

template <class In>
__global__ void or_level(const In* in, std::size_t n, int* out) {
  __shared__ int s[BLOCK];
  int tid = threadIdx.x;
  std::size_t i = (std::size_t)blockIdx.x * BLOCK + tid;
  s[tid] = i < n ? in[i] : 0;
  __syncthreads();
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    if (tid < half) s[tid] |= s[tid + half];
    __syncthreads();
  }
  if (tid == 0) out[blockIdx.x] = s[0];
}

template <class In>
void or_all(const In* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  if (n <= BLOCK) {
    or_level<<<1, BLOCK>>>(in, n, any);
    return;
  }
  std::size_t blocks = (n + BLOCK - 1) / BLOCK;
  int* partial = workspace.alloc<int>(blocks);
  or_level<<<blocks, BLOCK>>>(in, n, partial);
  or_all<int>(partial, blocks, any, workspace);
}

void reduce(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { or_all(in, n, any, workspace); }

}  // namespace logical_or
