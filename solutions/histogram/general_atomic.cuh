// Any commutative operator, by compare-and-swap. A thread reads its bin, joins its value on, and stores the result only
// if the bin has not changed meanwhile; otherwise it tries again. Work O(n) while the bins are spread. When k threads
// meet in one bin, one wins each round: span k, and work up to k * k / 2.
#pragma once

#include <cuda/atomic>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned block_size = 256;

inline unsigned blocks_for(std::size_t count) { return static_cast<unsigned>((count + block_size - 1) / block_size); }

template <class T>
__global__ void clear(T* bins, std::size_t bin_count, T identity) {
  const std::size_t bin = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (bin < bin_count) bins[bin] = identity;
}

/// Relaxed order is enough, since a bin announces nothing but itself. A failed exchange leaves what it found in `seen`.
template <class T, class Op>
__device__ void atomic_join(T& cell, T value, Op op) {
  const cuda::atomic_ref<T, cuda::thread_scope_device> bin(cell);
  T seen = bin.load(cuda::memory_order_relaxed);
  while (!bin.compare_exchange_weak(seen, op(seen, value), cuda::memory_order_relaxed)) {
  }
}

template <class T, class Op>
__global__ void update(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count,
                       Op op) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < n && indices[i] < bin_count) atomic_join(bins[indices[i]], values[i], op);
}

template <class T, class Op>
void general_atomic(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& /*workspace*/) {
  clear<<<blocks_for(bin_count), block_size>>>(bins, bin_count, identity);
  if (n > 0) update<<<blocks_for(n), block_size>>>(indices, values, n, bins, bin_count, op);
}

}  // namespace histogram
