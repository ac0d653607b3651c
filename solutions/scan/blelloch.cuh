// Blelloch: an up-sweep leaves in each node of a binary tree the total of its leaves, and a down-sweep replaces that
// with the total of everything to their left. Work 2n, span 2 log n.
//
// The tree lives in one array: a node is stored at its last leaf, so it shares a cell with its right child.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned block_size = 256;

inline unsigned blocks_for(std::size_t threads) {
  return static_cast<unsigned>((threads + block_size - 1) / block_size);
}

__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * block_size + threadIdx.x; }

template <class T>
__global__ void load_leaves(const T* in, std::size_t n, T* tree, std::size_t leaves, T identity) {
  const std::size_t i = thread_index();
  if (i < leaves) tree[i] = i < n ? in[i] : identity;
}

/// One thread for each of `parents` nodes, whose children have `width` leaves each.
template <class T, class Op>
__global__ void sweep_up(T* tree, std::size_t parents, std::size_t width, Op op) {
  const std::size_t parent = thread_index();
  if (parent >= parents) return;
  const std::size_t right = (parent + 1) * 2 * width - 1;
  tree[right] = op(tree[right - width], tree[right]);
}

template <class T, class Op>
__global__ void sweep_down(T* tree, std::size_t parents, std::size_t width, Op op, T identity) {
  const std::size_t parent = thread_index();
  if (parent >= parents) return;
  const std::size_t right = (parent + 1) * 2 * width - 1;
  const T before = parents == 1 ? identity : tree[right];  // nothing comes before the root
  const T left_total = tree[right - width];
  tree[right - width] = before;
  tree[right] = op(before, left_total);
}

template <class T, class Op>
void blelloch(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  std::size_t leaves = 2;
  while (leaves < n) leaves *= 2;
  T* tree = workspace.alloc<T>(leaves);

  load_leaves<<<blocks_for(leaves), block_size>>>(in, n, tree, leaves, identity);
  for (std::size_t parents = leaves / 2; parents > 1; parents /= 2) {  // the root's own total is never needed
    sweep_up<<<blocks_for(parents), block_size>>>(tree, parents, leaves / parents / 2, op);
  }
  for (std::size_t parents = 1; parents < leaves; parents *= 2) {
    sweep_down<<<blocks_for(parents), block_size>>>(tree, parents, leaves / parents / 2, op, identity);
  }
  cudaMemcpyAsync(out, tree, n * sizeof(T), cudaMemcpyDeviceToDevice);
}

}  // namespace scan
