// Launches: one for each piece of the input, whose single block takes the total so far from the piece before.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned block_size = 1024;
constexpr unsigned thread_items = 4;

template <class T, class Op>
__global__ void scan_piece(const T* in, T* out, std::size_t start, std::size_t n, Op op, T identity) {
  __shared__ T sums[block_size];
  const unsigned t = threadIdx.x;
  const std::size_t first = start + t * thread_items;
  T sum = identity;
  for (std::size_t i = first; i < n && i < first + thread_items; ++i) sum = op(sum, in[i]);
  sums[t] = sum;
  __syncthreads();
  for (unsigned distance = 1; distance < block_size; distance *= 2) {
    if (t >= distance) sum = op(sums[t - distance], sum);
    __syncthreads();
    sums[t] = sum;
    __syncthreads();
  }
  sum = op(start > 0 ? out[start - 1] : identity, t > 0 ? sums[t - 1] : identity);
  for (std::size_t i = first; i < n && i < first + thread_items; ++i) out[i] = sum = op(sum, in[i]);
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& /*workspace*/) {
  for (std::size_t start = 0; start < n; start += block_size * thread_items) {
    scan_piece<<<1, block_size>>>(in, out, start, n, op, identity);
  }
}

}  // namespace scan
