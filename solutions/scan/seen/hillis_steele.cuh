// One launch for each distance, going back and forth between two buffers.
#pragma once

#include <utility>

#include <spanlab/assignment.cuh>

namespace scan {

template <class T, class Op>
__global__ void level(const T* src, T* dst, int n, int d, Op op) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  dst[i] = i >= d ? op(src[i - d], src[i]) : src[i];
}

template <class T, class Op>
void hillis_steele(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  T* a = out;
  T* b = workspace.alloc<T>(n);
  cudaMemcpy(a, in, n * sizeof(T), cudaMemcpyDeviceToDevice);
  for (std::size_t d = 1; d < n; d *= 2) {
    level<<<(n + 511) / 512, 512>>>(a, b, (int)n, (int)d, op);
    std::swap(a, b);
  }
  if (a != out) cudaMemcpy(out, a, n * sizeof(T), cudaMemcpyDeviceToDevice);
}

}  // namespace scan
