// task: segmented_reduce/lazy_keys
// expect: passed
// No library: elements search for their keys, tiles scan by key, and segments join their tiles' tails.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned tile = 128;

__device__ std::uint32_t search(const std::uint32_t* offsets, std::size_t m, std::size_t i) {
  std::uint32_t segment = 0;
  for (std::uint32_t step = 1U << (31 - __clz(static_cast<int>(m))); step > 0; step /= 2) {
    if (segment + step < m && offsets[segment + step] <= i) segment += step;
  }
  return segment;
}

template <class T, class Op>
__global__ void scan_tiles(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, T* tails,
                           Op op) {
  __shared__ T sums[tile];
  const std::size_t i = blockIdx.x * tile + threadIdx.x;
  const std::size_t element = min(i, n - 1);
  const std::uint32_t key = search(offsets, m, element);
  const std::size_t reach = min(std::size_t{threadIdx.x}, element - offsets[key]);
  T sum = in[element];
  for (unsigned distance = 1; distance < tile; distance *= 2) {
    sums[threadIdx.x] = sum;
    __syncthreads();
    if (distance <= reach) sum = op(sums[threadIdx.x - distance], sum);
    __syncthreads();
  }
  if (i + 1 == offsets[key + 1]) out[key] = sum;
  if (threadIdx.x + 1 == tile) tails[blockIdx.x] = sum;
}

template <class T, class Op>
__global__ void join_tails(const std::uint32_t* offsets, std::size_t m, T* out, const T* tails, Op op, T identity) {
  const std::size_t s = blockIdx.x * tile + threadIdx.x;
  if (s >= m) return;
  if (offsets[s] == offsets[s + 1]) {
    out[s] = identity;
    return;
  }
  for (std::size_t t = (offsets[s + 1] - 1) / tile; t > offsets[s] / tile; --t) out[s] = op(tails[t - 1], out[s]);
}

template <class T, class Op>
void lazy_keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
               spanlab::Workspace& workspace) {
  const std::size_t tiles = (n + tile - 1) / tile;
  T* const tails = workspace.alloc<T>(tiles);
  if (n > 0) scan_tiles<<<tiles, tile>>>(in, n, offsets, m, out, tails, op);
  join_tails<<<m / tile + 1, tile>>>(offsets, m, out, tails, op, identity);
}

}  // namespace segmented_reduce
