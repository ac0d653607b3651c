// task: scan/single_pass
// expect: passed
// Decoupled look-back at its plainest: one thread looks back, a tile at a time, with acquire and release.
#pragma once

#include <cuda/atomic>

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned tile_size = 512;

enum State : unsigned { pending, has_total, has_prefix };

template <class T>
struct Tile {
  unsigned state;
  T sums[2];  ///< by state: of the tile alone, and of all up to its end
};

using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

template <class T>
__device__ void publish(Tile<T>& tile, State state, T sum) {
  tile.sums[state - has_total] = sum;  // the value, and then its flag
  Flag(tile.state).store(state, cuda::memory_order_release);
}

template <class T, class Op>
__device__ T look_back(Tile<T>* tiles, unsigned mine, T total, Op op, T before) {
  publish(tiles[mine], has_total, total);
  for (unsigned other = mine; other-- > 0;) {
    unsigned state = pending;
    while (state == pending) state = Flag(tiles[other].state).load(cuda::memory_order_acquire);
    before = op(tiles[other].sums[state - has_total], before);
    if (state == has_prefix) break;
  }
  publish(tiles[mine], has_prefix, op(before, total));
  return before;
}

template <class T, class Op>
__global__ void scan_tiles(const T* in, T* out, std::size_t n, Tile<T>* tiles, unsigned* tickets, Op op, T identity) {
  __shared__ T levels[2][tile_size];
  __shared__ unsigned mine;
  __shared__ T before;
  const unsigned t = threadIdx.x;
  if (t == 0) mine = atomicAdd(tickets, 1);
  __syncthreads();
  const std::size_t i = std::size_t{mine} * tile_size + t;
  T x = i < n ? in[i] : identity;
  for (unsigned level = 0; 1U << level < tile_size; ++level) {
    levels[level % 2][t] = x;
    __syncthreads();
    if (t >= 1U << level) x = op(levels[level % 2][t - (1U << level)], x);
  }
  if (t == tile_size - 1) before = look_back(tiles, mine, x, op, identity);
  __syncthreads();
  if (i < n) out[i] = op(before, x);
}

template <class T, class Op>
void single_pass(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  const std::size_t count = n / tile_size + 1;
  auto* tiles = workspace.alloc<Tile<T>>(count + 1);  // the spare one's state counts the tickets
  cudaMemsetAsync(tiles, 0, (count + 1) * sizeof(Tile<T>));
  scan_tiles<<<count, tile_size>>>(in, out, n, tiles, &tiles[count].state, op, identity);
}

}  // namespace scan
