// Pad to a power of two in scratch memory, and sweep up and down in place with one launch for each level.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

template <class T>
__global__ void pad(const T* in, std::size_t n, T* tree, std::size_t size, T identity) {
  std::size_t i = (std::size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) tree[i] = i < n ? in[i] : identity;
}

template <class T, class Op>
__global__ void sweep_up(T* tree, std::size_t size, std::size_t d, Op op) {
  std::size_t right = ((std::size_t)blockIdx.x * blockDim.x + threadIdx.x + 1) * 2 * d - 1;
  if (right < size) tree[right] = op(tree[right - d], tree[right]);
}

template <class T>
__global__ void set_root(T* root, T identity) {
  *root = identity;
}

template <class T, class Op>
__global__ void sweep_down(T* tree, std::size_t size, std::size_t d, Op op) {
  std::size_t right = ((std::size_t)blockIdx.x * blockDim.x + threadIdx.x + 1) * 2 * d - 1;
  if (right >= size) return;
  T left_total = tree[right - d];
  T before = tree[right];
  tree[right - d] = before;
  tree[right] = op(before, left_total);
}

inline unsigned blocks_for(std::size_t threads) { return (threads + 255) / 256; }

template <class T, class Op>
void blelloch(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  std::size_t size = 1;
  while (size < n) size *= 2;
  T* tree = workspace.alloc<T>(size);
  pad<<<blocks_for(size), 256>>>(in, n, tree, size, identity);
  for (std::size_t d = 1; d < size; d *= 2) sweep_up<<<blocks_for(size / (2 * d)), 256>>>(tree, size, d, op);
  set_root<<<1, 1>>>(tree + size - 1, identity);
  for (std::size_t d = size / 2; d > 0; d /= 2) sweep_down<<<blocks_for(size / (2 * d)), 256>>>(tree, size, d, op);
  cudaMemcpy(out, tree, n * sizeof(T), cudaMemcpyDeviceToDevice);
}

}  // namespace scan
