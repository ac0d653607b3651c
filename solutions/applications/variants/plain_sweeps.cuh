// task: applications/onesweep
// expect: passed
// Onesweep at its plainest: tickets, ranks by __match_any_sync, and each thread stores its own pair.
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {

constexpr unsigned bits = 8;
constexpr unsigned tile_size = 1024;
constexpr unsigned radix = 1U << bits;
constexpr unsigned passes = (32 + bits - 1) / bits;
constexpr unsigned has_count = 1U << 30;
constexpr unsigned has_prefix = 2U << 30;

__device__ inline unsigned digit_of(std::uint32_t key, unsigned pass) { return (key >> (pass * bits)) % radix; }

__global__ void count_digits(const std::uint32_t* keys, std::size_t n, unsigned* histograms) {
  __shared__ unsigned counts[passes * radix];
  for (unsigned i = threadIdx.x; i < passes * radix; i += tile_size) counts[i] = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * tile_size + threadIdx.x; i < n; i += gridDim.x * tile_size) {
    const std::uint32_t key = keys[i];
    for (unsigned pass = 0; pass < passes; ++pass) atomicAdd(&counts[pass * radix + digit_of(key, pass)], 1);
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < passes * radix; i += tile_size) atomicAdd(&histograms[i], counts[i]);
}

__global__ void scan_digits(unsigned* histograms) {
  unsigned sum = 0;
  for (unsigned i = threadIdx.x * radix; i < (threadIdx.x + 1) * radix; ++i) {
    const unsigned count = histograms[i];
    histograms[i] = sum;
    sum += count;
  }
}

__device__ inline unsigned look_back(volatile unsigned* column, unsigned tile, unsigned count) {
  column[tile * radix] = has_count | count;
  unsigned earlier = 0;
  for (unsigned other = tile; other-- > 0;) {
    unsigned status = 0;
    while (status == 0) status = column[other * radix];
    earlier += status % has_count;
    if (status >= has_prefix) break;
  }
  column[tile * radix] = has_prefix | (earlier + count);
  return earlier;
}

__global__ void __launch_bounds__(tile_size)
    sweep(const std::uint32_t* keys, const std::uint32_t* values, std::size_t n, unsigned pass, const unsigned* starts,
          unsigned* statuses, unsigned* tickets, std::uint32_t* moved_keys, std::uint32_t* moved_values) {
  __shared__ std::uint16_t by_warp[tile_size / 32][radix];
  __shared__ unsigned firsts[radix];
  __shared__ unsigned tile;
  const unsigned t = threadIdx.x;
  if (t == 0) tile = atomicAdd(tickets, 1);
  for (unsigned digit = t % 32; digit < radix; digit += 32) by_warp[t / 32][digit] = 0;
  __syncthreads();

  const std::size_t i = std::size_t{tile} * tile_size + t;
  const std::uint32_t key = i < n ? keys[i] : ~0U;
  const unsigned mine = digit_of(key, pass);
  const unsigned peers = __match_any_sync(~0U, mine);
  const unsigned rank = __popc(peers & ((1U << t % 32) - 1));
  if (rank == 0) by_warp[t / 32][mine] = __popc(peers);
  __syncthreads();

  for (unsigned digit = t; digit < radix; digit += tile_size) {
    unsigned count = 0;
    for (auto& counts : by_warp) {
      const unsigned in_warp = counts[digit];
      counts[digit] = count;
      count += in_warp;
    }
    firsts[digit] = starts[digit] + look_back(statuses + digit, tile, count);
  }
  __syncthreads();
  if (i < n) {
    const unsigned place = firsts[mine] + by_warp[t / 32][mine] + rank;
    moved_keys[place] = key;
    moved_values[place] = values[i];
  }
}

inline unsigned* zeros(std::size_t count, spanlab::Workspace& workspace) {
  auto* words = workspace.alloc<unsigned>(count);
  cudaMemsetAsync(words, 0, count * sizeof(unsigned));
  return words;
}

inline void onesweep(const std::uint32_t* keys, const std::uint32_t* values, std::size_t n, std::uint32_t* sorted_keys,
                     std::uint32_t* sorted_values, spanlab::Workspace& workspace) {
  const std::size_t tiles = n / tile_size + 1;
  unsigned* histograms = zeros(passes * radix, workspace);
  count_digits<<<tiles / 8 + 1, tile_size>>>(keys, n, histograms);
  scan_digits<<<1, passes>>>(histograms);
  std::uint32_t* const key_arrays[] = {workspace.alloc<std::uint32_t>(n), sorted_keys};
  std::uint32_t* const value_arrays[] = {workspace.alloc<std::uint32_t>(n), sorted_values};
  for (unsigned pass = 0; pass < passes; ++pass) {
    const unsigned to = (passes - pass) % 2;
    unsigned* statuses = zeros(tiles * radix + 1, workspace);  // the last word counts the tickets
    sweep<<<tiles, tile_size>>>(keys, values, n, pass, histograms + pass * radix, statuses, statuses + tiles * radix,
                                key_arrays[to], value_arrays[to]);
    keys = key_arrays[to];
    values = value_arrays[to];
  }
}

}  // namespace applications
