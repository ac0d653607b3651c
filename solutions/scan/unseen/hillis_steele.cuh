// One launch for each distance, back and forth between the output and a scratch array, with a last copy if needed.
#pragma once

#include <utility>

#include <spanlab/assignment.cuh>

namespace scan {

template <class T, class Op>
__global__ void doubling_step(const T* src, T* dst, int n, int distance, Op op) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  dst[i] = i >= distance ? op(src[i - distance], src[i]) : src[i];
}

template <class T, class Op>
void hillis_steele(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  const int count = static_cast<int>(n);
  const int threads = 512;
  const int blocks = (count + threads - 1) / threads;

  T* current = out;
  T* next = workspace.alloc<T>(n);
  cudaMemcpy(current, in, n * sizeof(T), cudaMemcpyDeviceToDevice);
  for (int distance = 1; distance < count; distance *= 2) {
    doubling_step<<<blocks, threads>>>(current, next, count, distance, op);
    std::swap(current, next);
  }
  if (current != out) cudaMemcpy(out, current, n * sizeof(T), cudaMemcpyDeviceToDevice);
}

}  // namespace scan
