// task: segmented_reduce/lazy_keys
// expect: passed
// No library: lanes search for their keys, and a warp scans by key with shuffles. A warp takes eight rounds of 32.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr std::size_t share = 256;

__device__ std::uint32_t segment_of(const std::uint32_t* offsets, std::uint32_t m, std::size_t i) {
  std::uint32_t low = 0;
  while (low < m) {
    const std::uint32_t middle = (low + m) / 2;
    if (offsets[middle + 1] > i) {
      m = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

template <class T, class Op>
__global__ void scan_shares(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, T* tails,
                            Op op, T identity) {
  T carry = identity;
  std::uint32_t carry_key = m;
  for (std::size_t first = blockIdx.x * share; first < min(n, (blockIdx.x + 1) * share); first += 32) {
    const std::size_t i = min(first + threadIdx.x, n - 1);
    const std::uint32_t key = segment_of(offsets, m, i);
    T sum = in[i];
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      const T left = __shfl_up_sync(~0U, sum, distance);
      if (__shfl_up_sync(~0U, key, distance) == key && threadIdx.x >= distance) sum = op(left, sum);
    }
    if (key == carry_key) sum = op(carry, sum);
    if (first + threadIdx.x + 1 == offsets[key + 1]) out[key] = sum;
    carry = __shfl_sync(~0U, sum, 31);
    carry_key = __shfl_sync(~0U, key, 31);
  }
  if (threadIdx.x == 0) tails[blockIdx.x] = carry;
}

template <class T, class Op>
__global__ void finish(const std::uint32_t* offsets, std::size_t m, T* out, const T* tails, Op op, T identity) {
  const std::size_t s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= m) return;
  T total = identity;
  if (offsets[s] < offsets[s + 1]) {
    for (std::size_t t = offsets[s] / share; t < (offsets[s + 1] - 1) / share; ++t) total = op(total, tails[t]);
    total = op(total, out[s]);
  }
  out[s] = total;
}

template <class T, class Op>
void lazy_keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
               spanlab::Workspace& workspace) {
  T* const tails = workspace.alloc<T>(n / share + 1);
  scan_shares<<<n / share + 1, 32>>>(in, n, offsets, m, out, tails, op, identity);
  finish<<<m / 128 + 1, 128>>>(offsets, m, out, tails, op, identity);
}

}  // namespace segmented_reduce
