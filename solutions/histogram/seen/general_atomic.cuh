// Every value is joined by a compare-and-swap loop. So that a hot bin does not stall the whole grid, the first bins
// that a block meets get a cell in shared memory, which is joined to the real bin at the end.
#pragma once

#include <cuda/atomic>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr int THREADS = 128;
constexpr int TILE = THREADS * 64;
constexpr int SLOTS = 509;
constexpr unsigned FREE = 0xffffffffu;

template <class T, class Op>
__device__ void join(T& cell, T value, Op op) {
  cuda::atomic_ref<T, cuda::thread_scope_device> ref(cell);
  T old = ref.load(cuda::memory_order_relaxed);
  while (!ref.compare_exchange_weak(old, op(old, value), cuda::memory_order_relaxed)) {
  }
}

template <class T>
__global__ void fill_bins(T* bins, std::size_t bin_count, T identity) {
  std::size_t b = blockIdx.x * blockDim.x + threadIdx.x;
  if (b < bin_count) bins[b] = identity;
}

template <class T, class Op>
__global__ void join_values(const std::uint32_t* indices, const T* values, std::size_t n, T* bins,
                            std::size_t bin_count, Op op, T identity) {
  __shared__ unsigned owners[SLOTS];
  __shared__ T cells[SLOTS];
  for (int s = threadIdx.x; s < SLOTS; s += THREADS) {
    owners[s] = FREE;
    cells[s] = identity;
  }
  __syncthreads();
  std::size_t base = (std::size_t)blockIdx.x * TILE;
  for (std::size_t i = base + threadIdx.x; i < base + TILE && i < n; i += THREADS) {
    unsigned b = indices[i];
    if (b >= bin_count) continue;
    unsigned owner = atomicCAS(&owners[b % SLOTS], FREE, b);
    if (owner == FREE || owner == b) {
      join(cells[b % SLOTS], values[i], op);
    } else {
      join(bins[b], values[i], op);
    }
  }
  __syncthreads();
  for (int s = threadIdx.x; s < SLOTS; s += THREADS) {
    if (owners[s] != FREE) join(bins[owners[s]], cells[s], op);
  }
}

template <class T, class Op>
void general_atomic(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  fill_bins<<<(bin_count + 255) / 256, 256>>>(bins, bin_count, identity);
  if (n > 0) join_values<<<(n + TILE - 1) / TILE, THREADS>>>(indices, values, n, bins, bin_count, op, identity);
}

}  // namespace histogram
