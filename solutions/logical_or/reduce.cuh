// OR as a reduction: each block folds a tile into one bool with a tree in shared memory, and the next launch does the
// same to those bools, until one is left.
//
// Work n, span log n. No two threads write to one address, so the queued span is log n too, whatever the data.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr unsigned block_size = 256;
constexpr unsigned thread_items = 1;  // as in scatter.cuh, so that the two can be compared
constexpr unsigned tile_size = block_size * thread_items;

template <class Result>
__global__ void reduce_tiles(const bool* in, std::size_t n, Result* results) {
  __shared__ bool tree[block_size];
  bool found = false;
  for (unsigned item = 0; item < thread_items; ++item) {
    const std::size_t i = std::size_t{blockIdx.x} * tile_size + std::size_t{item} * block_size + threadIdx.x;
    found |= i < n && in[i];
  }
  tree[threadIdx.x] = found;
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) tree[threadIdx.x] |= tree[threadIdx.x + half];
  }
  if (threadIdx.x == 0) results[blockIdx.x] = tree[0];
}

inline void reduce(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  while (n > tile_size) {
    const auto tiles = static_cast<unsigned>((n + tile_size - 1) / tile_size);
    bool* results = workspace.alloc<bool>(tiles);
    reduce_tiles<<<tiles, block_size>>>(in, n, results);
    in = results;
    n = tiles;
  }
  reduce_tiles<<<1, block_size>>>(in, n, any);
}

}  // namespace logical_or
