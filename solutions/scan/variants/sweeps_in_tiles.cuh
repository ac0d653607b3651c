// task: scan/blelloch
// expect: passed
// Both sweeps in shared memory, two leaves a thread, and a recursion on the totals of the tiles.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned threads = 128;
constexpr unsigned leaves = 2 * threads;

template <class T, class Op>
__global__ void sweep(const T* in, T* out, T* totals, std::size_t n, Op op, T identity) {
  __shared__ T tree[leaves];
  const std::size_t first = std::size_t{blockIdx.x} * leaves;
  for (unsigned i = threadIdx.x; i < leaves; i += threads) tree[i] = first + i < n ? in[first + i] : identity;
  for (unsigned width = 1; width < leaves; width *= 2) {
    __syncthreads();
    const unsigned right = (threadIdx.x + 1) * 2 * width - 1;
    if (right < leaves) tree[right] = op(tree[right - width], tree[right]);
  }
  if (threadIdx.x == 0) {
    totals[blockIdx.x] = tree[leaves - 1];
    tree[leaves - 1] = identity;
  }
  for (unsigned width = threads; width > 0; width /= 2) {
    __syncthreads();
    const unsigned right = (threadIdx.x + 1) * 2 * width - 1;
    if (right >= leaves) continue;
    const T left_total = tree[right - width];
    tree[right - width] = tree[right];
    tree[right] = op(tree[right], left_total);
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < leaves && first + i < n; i += threads) out[first + i] = tree[i];
}

template <class T, class Op>
__global__ void join_in(const T* before, T* out, std::size_t n, Op op) {
  const std::size_t i = std::size_t{blockIdx.x} * leaves + threadIdx.x;
  if (i < n) out[i] = op(before[blockIdx.x], out[i]);
}

template <class T, class Op>
void blelloch(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  const std::size_t tiles = (n - 1) / leaves + 1;
  T* const totals = workspace.alloc<T>(tiles);
  sweep<<<tiles, threads>>>(in, out, totals, n, op, identity);
  if (tiles == 1) return;
  blelloch(totals, totals, tiles, op, identity, workspace);
  join_in<<<tiles, leaves>>>(totals, out, n, op);
}

}  // namespace scan
