// Radix sort, from the lowest digit to the highest. Each pass is a histogram, a scan and a scatter.
//
// Each tile counts its digits into a table that has a row for each digit and a column for each tile. The exclusive scan
// of that table, row after row, says where each tile's keys with each digit begin in the output. A key's place is that
// plus its rank: the number of earlier keys in its tile with the same digit. So every pass is stable.
//
// Work: O(n) for each of the four passes. Traffic: a pass reads the keys twice and the values once, and writes both.
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {
namespace by_table {

constexpr unsigned digit_bits = 8;
constexpr unsigned thread_items = 16;

constexpr unsigned key_bits = 32;
constexpr unsigned passes = (key_bits - 1) / digit_bits + 1;
constexpr unsigned digits = 1U << digit_bits;
constexpr unsigned warp_threads = 32;
constexpr unsigned all_lanes = 0xffffffffU;
constexpr unsigned block_threads = 256;
constexpr unsigned block_warps = block_threads / warp_threads;
constexpr unsigned tile_items = block_threads * thread_items;

// ---- Thread ----

__device__ inline unsigned digit_of(std::uint32_t key, unsigned pass) { return (key >> (pass * digit_bits)) % digits; }

/// Returns the index of one of this thread's items. A warp has a stretch of the tile, and takes it in rows of 32.
__device__ inline unsigned item_index(unsigned row) {
  const unsigned warp = threadIdx.x / warp_threads;
  return blockIdx.x * tile_items + (warp * thread_items + row) * warp_threads + threadIdx.x % warp_threads;
}

// ---- Warp ----

/// Returns how many earlier keys of the warp have this digit. `seen` counts them by digit, from row to row.
__device__ inline unsigned warp_rank(unsigned digit, unsigned* seen) {
  const unsigned peers = __match_any_sync(all_lanes, digit);
  const unsigned earlier_peers = __popc(peers & ((1U << (threadIdx.x % warp_threads)) - 1));
  const unsigned earlier_rows = seen[digit];
  __syncwarp();
  if (earlier_peers == 0) {
    seen[digit] = earlier_rows + __popc(peers);
  }
  __syncwarp();
  return earlier_rows + earlier_peers;
}

// ---- Block ----

/// Returns the sum of `x` in all earlier threads. Holds a barrier; a kernel may call it once.
__device__ inline unsigned block_sum_before(unsigned x) {
  __shared__ unsigned warp_sums[block_warps];
  const unsigned lane = threadIdx.x % warp_threads;
  unsigned sum = x;
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const unsigned left = __shfl_up_sync(all_lanes, sum, distance);
    sum += lane >= distance ? left : 0;
  }
  if (lane == warp_threads - 1) {
    warp_sums[threadIdx.x / warp_threads] = sum;
  }
  __syncthreads();
  for (unsigned warp = 0; warp < threadIdx.x / warp_threads; ++warp) {
    sum += warp_sums[warp];
  }
  return sum - x;
}

/// Fills in this tile's column of the table.
__global__ void count_digits(const std::uint32_t* keys, unsigned n, unsigned pass, unsigned* table) {
  __shared__ unsigned counts[digits];
  for (unsigned digit = threadIdx.x; digit < digits; digit += block_threads) {
    counts[digit] = 0;
  }
  __syncthreads();
#pragma unroll
  for (unsigned row = 0; row < thread_items; ++row) {
    if (const unsigned i = item_index(row); i < n) {
      atomicAdd(&counts[digit_of(keys[i], pass)], 1);
    }
  }
  __syncthreads();
  for (unsigned digit = threadIdx.x; digit < digits; digit += block_threads) {
    table[digit * gridDim.x + blockIdx.x] = counts[digit];
  }
}

/// Replaces each entry by the sum of the earlier ones in its block, and writes the block's total.
__global__ void scan_blocks(unsigned* entries, unsigned size, unsigned* totals) {
  const unsigned i = blockIdx.x * block_threads + threadIdx.x;
  const unsigned entry = i < size ? entries[i] : 0;
  const unsigned before = block_sum_before(entry);
  if (i < size) {
    entries[i] = before;
  }
  if (threadIdx.x == block_threads - 1) {
    totals[blockIdx.x] = before + entry;
  }
}

__global__ void add_earlier_blocks(unsigned* entries, unsigned size, const unsigned* scanned_totals) {
  if (const unsigned i = blockIdx.x * block_threads + threadIdx.x; i < size) {
    entries[i] += scanned_totals[blockIdx.x];
  }
}

/// Moves each pair of the tile to its place. `table` has been scanned.
__global__ void scatter(const std::uint32_t* keys, const std::uint32_t* values, unsigned n, unsigned pass,
                        const unsigned* table, std::uint32_t* moved_keys, std::uint32_t* moved_values) {
  // First how many keys with each digit a warp has, and then where they begin in the output.
  __shared__ unsigned by_warp[block_warps][digits];
  unsigned* const mine = by_warp[threadIdx.x / warp_threads];
  for (unsigned digit = threadIdx.x % warp_threads; digit < digits; digit += warp_threads) {
    mine[digit] = 0;
  }
  __syncwarp();

  std::uint32_t own_keys[thread_items];
  unsigned ranks[thread_items];
#pragma unroll
  for (unsigned row = 0; row < thread_items; ++row) {
    // Padding comes after every real key, so it changes no real key's rank.
    own_keys[row] = item_index(row) < n ? keys[item_index(row)] : ~0U;
  }
#pragma unroll
  for (unsigned row = 0; row < thread_items; ++row) {
    ranks[row] = warp_rank(digit_of(own_keys[row], pass), mine);
  }
  __syncthreads();

  for (unsigned digit = threadIdx.x; digit < digits; digit += block_threads) {
    unsigned place = table[digit * gridDim.x + blockIdx.x];
    for (auto& counts : by_warp) {
      const unsigned count = counts[digit];
      counts[digit] = place;
      place += count;
    }
  }
  __syncthreads();

#pragma unroll
  for (unsigned row = 0; row < thread_items; ++row) {
    if (const unsigned i = item_index(row); i < n) {
      const unsigned place = mine[digit_of(own_keys[row], pass)] + ranks[row];
      moved_keys[place] = own_keys[row];
      moved_values[place] = values[i];
    }
  }
}

// ---- Device ----

/// Exclusive scan in place.
inline void scan(unsigned* entries, unsigned size, spanlab::Workspace& workspace) {
  const unsigned blocks = (size - 1) / block_threads + 1;
  auto* const totals = workspace.alloc<unsigned>(blocks);
  scan_blocks<<<blocks, block_threads>>>(entries, size, totals);
  if (blocks > 1) {
    scan(totals, blocks, workspace);
    add_earlier_blocks<<<blocks, block_threads>>>(entries, size, totals);
  }
}

}  // namespace by_table

/// Sorts the pairs by key. Pairs with equal keys keep their order.
inline void radix_sort(const std::uint32_t* keys, const std::uint32_t* values, std::size_t n,
                       std::uint32_t* sorted_keys, std::uint32_t* sorted_values, spanlab::Workspace& workspace) {
  using namespace by_table;
  if (n == 0) {
    return;
  }
  const auto size = static_cast<unsigned>(n);
  const unsigned tiles = (size - 1) / tile_items + 1;
  auto* const table = workspace.alloc<unsigned>(digits * tiles);
  auto* const spare_keys = workspace.alloc<std::uint32_t>(n);
  auto* const spare_values = workspace.alloc<std::uint32_t>(n);
  for (unsigned pass = 0; pass < passes; ++pass) {
    // The passes write to the outputs and to the spare arrays in turn, and the last one to the outputs.
    const bool writes_outputs = (passes - pass) % 2 == 1;
    std::uint32_t* const moved_keys = writes_outputs ? sorted_keys : spare_keys;
    std::uint32_t* const moved_values = writes_outputs ? sorted_values : spare_values;
    count_digits<<<tiles, block_threads>>>(keys, size, pass, table);
    scan(table, digits * tiles, workspace);
    scatter<<<tiles, block_threads>>>(keys, values, size, pass, table, moved_keys, moved_values);
    keys = moved_keys;
    values = moved_values;
  }
}

}  // namespace applications
