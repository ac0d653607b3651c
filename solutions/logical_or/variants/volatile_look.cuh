// task: logical_or/streaming
// expect: passed
// A block takes one tile, unless a volatile look shows that a plain store has set the answer already.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

constexpr unsigned threads = 128;
constexpr unsigned tile_words = 8 * threads;

__global__ void search(const bool* in, std::size_t n, int* any) {
  if (__syncthreads_or(*static_cast<volatile int*>(any))) return;
  const std::size_t end = min(n / 4, (blockIdx.x + std::size_t{1}) * tile_words);
  unsigned bits = blockIdx.x == 0 && threadIdx.x < n % 4 && in[n - 1 - threadIdx.x];
  for (std::size_t i = std::size_t{blockIdx.x} * tile_words + threadIdx.x; i < end; i += threads) {
    bits |= __ldg(reinterpret_cast<const unsigned*>(in) + i);
  }
  if (__syncthreads_or(bits != 0) && threadIdx.x == 0) *any = 1;
}

void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(any, 0, sizeof(*any));
  search<<<n / 4 / tile_words + 1, threads>>>(in, n, any);
}

}  // namespace logical_or
