// Decoupled look-back: a block takes a ticket, scans its tile in shared memory and publishes the total. Warp 0 looks
// back over 32 tiles at a time until it meets a prefix.
#pragma once

#include <cuda/atomic>

#include <spanlab/assignment.cuh>

namespace scan {

constexpr int THREADS = 256;
constexpr int ITEMS = 9;
constexpr int TILE = THREADS * ITEMS;
constexpr unsigned FULL = 0xffffffffu;
constexpr int EMPTY = 0, TOTAL = 1, PREFIX = 2;

using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

template <class T, class Op>
__device__ T warp_inclusive(T x, Op op) {
  int lane = threadIdx.x % 32;
  for (int d = 1; d < 32; d *= 2) {
    T y = __shfl_up_sync(FULL, x, d);
    if (lane >= d) x = op(y, x);
  }
  return x;
}

// Called by a whole warp. Lane 31 watches the nearest tile of the window.
template <class T, class Op>
__device__ T look_back(int tile, int* flags, const T* totals, const T* prefixes, Op op, T identity) {
  int lane = threadIdx.x % 32;
  T before = identity;
  for (int t = tile - 32 + lane;; t -= 32) {
    int state = PREFIX;
    T value = identity;
    if (t >= 0) {
      do {
        state = Flag(flags[t]).load(cuda::memory_order_acquire);
      } while (state == EMPTY);
      value = state == PREFIX ? prefixes[t] : totals[t];
    }
    unsigned finished = __ballot_sync(FULL, state == PREFIX);
    if (finished != 0 && lane < 31 - __clz(finished)) value = identity;
    before = op(__shfl_sync(FULL, warp_inclusive(value, op), 31), before);
    if (finished != 0) return before;
  }
}

template <class T, class Op>
__global__ void scan_kernel(const T* in, T* out, std::size_t n, int* counter, int* flags, T* totals, T* prefixes, Op op,
                            T identity) {
  __shared__ T data[TILE];
  __shared__ T running[THREADS];
  __shared__ T warp_totals[THREADS / 32];
  __shared__ T carry;
  __shared__ int ticket;
  int tid = threadIdx.x, lane = tid % 32, warp = tid / 32;
  if (tid == 0) ticket = atomicAdd(counter, 1);
  __syncthreads();
  int tile = ticket;
  std::size_t base = (std::size_t)tile * TILE;
  for (int i = tid; i < TILE; i += THREADS) data[i] = base + i < n ? in[base + i] : identity;
  __syncthreads();

  T sum = identity;
  for (int k = 0; k < ITEMS; k++) sum = op(sum, data[tid * ITEMS + k]);
  sum = warp_inclusive(sum, op);
  if (lane == 31) warp_totals[warp] = sum;
  __syncthreads();
  for (int w = warp - 1; w >= 0; w--) sum = op(warp_totals[w], sum);
  running[tid] = sum;
  __syncthreads();

  if (warp == 0) {
    T total = running[THREADS - 1];
    if (lane == 0) {
      totals[tile] = total;
      Flag(flags[tile]).store(TOTAL, cuda::memory_order_release);
    }
    T before = look_back(tile, flags, totals, prefixes, op, identity);
    if (lane == 0) {
      prefixes[tile] = op(before, total);
      Flag(flags[tile]).store(PREFIX, cuda::memory_order_release);
      carry = before;
    }
  }
  __syncthreads();

  T acc = tid > 0 ? op(carry, running[tid - 1]) : carry;
  for (int k = 0; k < ITEMS; k++) {
    acc = op(acc, data[tid * ITEMS + k]);
    data[tid * ITEMS + k] = acc;
  }
  __syncthreads();
  for (int i = tid; i < TILE && base + i < n; i += THREADS) out[base + i] = data[i];
}

template <class T, class Op>
void single_pass(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  int tiles = (n + TILE - 1) / TILE;
  int* flags = workspace.alloc<int>(tiles + 1);
  T* totals = workspace.alloc<T>(tiles);
  T* prefixes = workspace.alloc<T>(tiles);
  cudaMemsetAsync(flags, 0, (tiles + 1) * sizeof(int));
  scan_kernel<<<tiles, THREADS>>>(in, out, n, flags + tiles, flags, totals, prefixes, op, identity);
}

}  // namespace scan
