// task: scan/blelloch
// expect: passed
// The tree as a recursion, with no padding: join pairs, scan the half as many sums, and spread them out again.
// It takes its memory from cudaMalloc, and includes a library that it never runs.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

#include <spanlab/assignment.cuh>

namespace scan {

template <class T, class Op>
__global__ void contract(const T* in, T* pairs, std::size_t n, Op op) {
  const std::size_t k = blockIdx.x * blockDim.x + threadIdx.x;
  if (2 * k < n) pairs[k] = 2 * k + 1 < n ? op(in[2 * k], in[2 * k + 1]) : in[2 * k];
}

template <class T, class Op>
__global__ void expand(const T* in, const T* before_pairs, T* out, std::size_t n, Op op) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i % 2 == 0 ? before_pairs[i / 2] : op(before_pairs[i / 2], in[i - 1]);
}

template <class T, class Op>
void blelloch(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n <= 1) {
    cudaMemcpy(out, &identity, n * sizeof(T), cudaMemcpyHostToDevice);
    return;
  }
  const std::size_t half = (n + 1) / 2;
  T* pairs = nullptr;
  cudaMalloc(&pairs, 2 * half * sizeof(T));
  contract<<<half / 512 + 1, 512>>>(in, pairs, n, op);
  blelloch(pairs, pairs + half, half, op, identity, workspace);
  expand<<<n / 512 + 1, 512>>>(in, pairs + half, out, n, op);
  cudaFree(pairs);
}

}  // namespace scan
