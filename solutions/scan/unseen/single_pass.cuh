// Blocks draw tickets for their tiles and scan them in shared memory. One thread publishes the total and looks back,
// a tile at a time, through volatile flags and fences.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr int kThreads = 256;
constexpr int kItems = 7;
constexpr int kTile = kThreads * kItems;

enum Status : int { kNothing = 0, kTotal = 1, kPrefix = 2 };

template <class T>
struct Board {
  volatile int* status;
  volatile T* totals;
  volatile T* prefixes;
};

template <class T, class Op>
__device__ T look_back(Board<T> board, int tile, T total, Op op, T identity) {
  board.totals[tile] = total;
  __threadfence();
  board.status[tile] = kTotal;

  T before = identity;
  for (int j = tile - 1; j >= 0; --j) {
    int status;
    do {
      status = board.status[j];
    } while (status == kNothing);
    __threadfence();
    const T value = status == kPrefix ? board.prefixes[j] : board.totals[j];
    before = op(value, before);
    if (status == kPrefix) break;
  }

  board.prefixes[tile] = op(before, total);
  __threadfence();
  board.status[tile] = kPrefix;
  return before;
}

template <class T, class Op>
__global__ void scan_kernel(const T* in, T* out, std::size_t n, int* ticket, Board<T> board, Op op, T identity) {
  __shared__ T data[kTile];
  __shared__ T warp_prefix[kThreads / 32];
  __shared__ int tile;
  const int t = threadIdx.x, lane = t % 32, warp = t / 32;

  if (t == 0) tile = atomicAdd(ticket, 1);
  __syncthreads();
  const std::size_t base = static_cast<std::size_t>(tile) * kTile;
  for (int i = t; i < kTile; i += kThreads) data[i] = base + i < n ? in[base + i] : identity;
  __syncthreads();

  T* mine = data + t * kItems;
  T sum = mine[0];
  for (int k = 1; k < kItems; ++k) sum = op(sum, mine[k]);
  for (int d = 1; d < 32; d *= 2) {
    const T left = __shfl_up_sync(0xffffffff, sum, d);
    if (lane >= d) sum = op(left, sum);
  }
  const T lanes_before = __shfl_up_sync(0xffffffff, sum, 1);
  if (lane == 31) warp_prefix[warp] = sum;
  __syncthreads();

  if (t == 0) {
    T total = identity;
    for (int w = 0; w < kThreads / 32; ++w) {
      const T warp_total = warp_prefix[w];
      warp_prefix[w] = total;
      total = op(total, warp_total);
    }
    const T before = look_back(board, tile, total, op, identity);
    for (int w = 0; w < kThreads / 32; ++w) warp_prefix[w] = op(before, warp_prefix[w]);
  }
  __syncthreads();

  T running = warp_prefix[warp];
  if (lane > 0) running = op(running, lanes_before);
  for (int k = 0; k < kItems; ++k) {
    running = op(running, mine[k]);
    mine[k] = running;
  }
  __syncthreads();
  for (int i = t; i < kTile && base + i < n; i += kThreads) out[base + i] = data[i];
}

template <class T, class Op>
void single_pass(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  const int tiles = (n + kTile - 1) / kTile;
  int* words = workspace.alloc<int>(tiles + 1);  // a status for each tile, and then the ticket
  cudaMemsetAsync(words, 0, (tiles + 1) * sizeof(int));
  const Board<T> board{words, workspace.alloc<T>(tiles), workspace.alloc<T>(tiles)};
  scan_kernel<<<tiles, kThreads>>>(in, out, n, words + tiles, board, op, identity);
}

}  // namespace scan
