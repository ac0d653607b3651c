// OR as a scatter: every thread that sees a true writes 1 to the answer. They all write the same value, so their order
// does not matter.
//
// Work n, span 1. But the writes queue at one address, so the queued span is the number of trues.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr unsigned block_size = 256;
constexpr unsigned thread_items = 1;  // as in reduce.cuh, so that the two can be compared
constexpr unsigned tile_size = block_size * thread_items;

/// Volatile makes the colliding stores legal, and keeps the compiler from folding a thread's stores into one.
__global__ void write_trues(const bool* in, std::size_t n, volatile int* any) {
  for (unsigned item = 0; item < thread_items; ++item) {
    const std::size_t i = std::size_t{blockIdx.x} * tile_size + std::size_t{item} * block_size + threadIdx.x;
    if (i < n && in[i]) *any = 1;
  }
}

inline void scatter(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(int));
  const auto tiles = static_cast<unsigned>((n + tile_size - 1) / tile_size);
  if (tiles > 0) write_trues<<<tiles, block_size>>>(in, n, any);
}

}  // namespace logical_or
