// task: applications/radix_sort
// expect: passed
// Digits of 4 bits, and two launches for each pass. A block sorts its tile by a split for each bit, and adds up the
// part of the table that it needs by itself.
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {

constexpr unsigned bits = 4;
constexpr unsigned radix = 1U << bits;
constexpr unsigned tile_size = 256;
constexpr unsigned most_blocks = 64;

/// A block takes the tiles of one stretch of the input, in order.
struct Pass {
  const std::uint32_t* keys;
  const std::uint32_t* values;
  unsigned n;
  unsigned stretch;
  unsigned shift;

  __device__ unsigned begin() const { return blockIdx.x * stretch; }
  __device__ unsigned end() const { return min(n, begin() + stretch); }
  __device__ unsigned digit(std::uint32_t key) const { return (key >> shift) % radix; }
};

__global__ void count_digits(Pass pass, unsigned* table) {
  __shared__ unsigned counts[radix];
  if (threadIdx.x < radix) counts[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned i = pass.begin() + threadIdx.x; i < pass.end(); i += tile_size) {
    atomicAdd(&counts[pass.digit(pass.keys[i])], 1);
  }
  __syncthreads();
  if (threadIdx.x < radix) table[blockIdx.x * radix + threadIdx.x] = counts[threadIdx.x];
}

/// Moves the pairs whose bit is 0 before those whose bit is 1, and returns the one that comes to this thread.
__device__ inline uint2 split(uint2 pair, unsigned bit, uint2* tile) {
  __shared__ unsigned ballots[tile_size / 32];
  const bool is_set = (pair.x >> bit) % 2 == 1;
  const unsigned ballot = __ballot_sync(~0U, is_set);
  if (threadIdx.x % 32 == 0) ballots[threadIdx.x / 32] = ballot;
  const unsigned zeros = __syncthreads_count(!is_set);
  unsigned ones_before = __popc(ballot & ((1U << threadIdx.x % 32) - 1));
  for (unsigned warp = 0; warp < threadIdx.x / 32; ++warp) ones_before += __popc(ballots[warp]);
  tile[is_set ? zeros + ones_before : threadIdx.x - ones_before] = pair;
  __syncthreads();
  return tile[threadIdx.x];
}

__global__ void scatter(Pass pass, const unsigned* table, std::uint32_t* keys, std::uint32_t* values) {
  __shared__ uint2 tile[tile_size];
  __shared__ unsigned totals[radix];
  __shared__ unsigned next[radix];
  const unsigned t = threadIdx.x;
  if (t < radix) {
    totals[t] = 0;
    for (unsigned block = 0; block < gridDim.x; ++block) {
      if (block == blockIdx.x) next[t] = totals[t];
      totals[t] += table[block * radix + t];
    }
  }
  __syncthreads();
  for (unsigned smaller = 0; t < radix && smaller < t; ++smaller) next[t] += totals[smaller];

  for (unsigned first = pass.begin(); first < pass.end(); first += tile_size) {
    const bool is_real = first + t < pass.end();
    uint2 pair = is_real ? uint2{pass.keys[first + t], pass.values[first + t]} : uint2{~0U, 0};
    for (unsigned bit = 0; bit < bits; ++bit) pair = split(pair, pass.shift + bit, tile);
    const unsigned digit = pass.digit(pair.x);
    if (t == 0 || pass.digit(tile[t - 1].x) != digit) next[digit] -= t;
    __syncthreads();
    if (is_real) {
      keys[next[digit] + t] = pair.x;
      values[next[digit] + t] = pair.y;
    }
    __syncthreads();
    if (t == tile_size - 1 || pass.digit(tile[t + 1].x) != digit) next[digit] += t + 1;
  }
}

inline void radix_sort(const std::uint32_t* keys, const std::uint32_t* values, std::size_t n,
                       std::uint32_t* sorted_keys, std::uint32_t* sorted_values, spanlab::Workspace& workspace) {
  const auto size = static_cast<unsigned>(n);
  const unsigned stretch = (size / tile_size / most_blocks + 1) * tile_size;
  const unsigned blocks = size / stretch + 1;
  auto* table = workspace.alloc<unsigned>(blocks * radix);
  std::uint32_t* const key_arrays[] = {workspace.alloc<std::uint32_t>(n), sorted_keys};
  std::uint32_t* const value_arrays[] = {workspace.alloc<std::uint32_t>(n), sorted_values};
  for (unsigned shift = 0, to = 0; shift < 32; shift += bits, to ^= 1) {
    const Pass pass{keys, values, size, stretch, shift};
    count_digits<<<blocks, tile_size>>>(pass, table);
    scatter<<<blocks, tile_size>>>(pass, table, key_arrays[to], value_arrays[to]);
    keys = key_arrays[to];
    values = value_arrays[to];
  }
}

}  // namespace applications
