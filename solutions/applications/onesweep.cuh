// Onesweep (Adinets and Merrill, 2022): a radix sort that reads the keys once in each pass.
//
// How often each digit occurs does not depend on the order of the keys, so one kernel counts the digits of all four
// passes beforehand. A pass then needs only one more number for each tile and digit: how many keys with that digit the
// earlier tiles have. Thread d finds it for digit d by decoupled look-back.
//
// A block sorts its tile by the digit in shared memory first, so that neighbouring threads write to neighbouring
// places. Between passes a key lies beside its value, which makes those stretches twice as long in bytes.
//
// Work: O(n) for each pass. Traffic: 4 bytes for each pair to count, and 16 in each pass, which is 68 in all.
#pragma once

#include <spanlab/assignment.cuh>

#include <algorithm>

namespace applications {
namespace sweeping {

constexpr unsigned digit_bits = 8;
/// Larger tiles write longer stretches, and gain up to 5% on an H200. This one still fits the 64 KB of sm_75.
constexpr unsigned thread_items = 26;
/// So many blocks fit a multiprocessor's shared memory. The compiler must leave registers for them all.
constexpr unsigned resident_blocks = 3;
/// A look-back reads so many tiles at once, since many tiles end during one trip to L2.
constexpr int window_tiles = 4;

constexpr unsigned digits = 1U << digit_bits;
constexpr unsigned passes = 32 / digit_bits;
constexpr unsigned block_threads = digits;
constexpr unsigned warp_threads = 32;
constexpr unsigned all_lanes = 0xffffffffU;
constexpr unsigned block_warps = block_threads / warp_threads;
constexpr unsigned tile_items = block_threads * thread_items;

// ---- The two layouts of pairs in global memory ----

struct alignas(8) Pair {
  std::uint32_t key;
  std::uint32_t value;
};

/// The task's own layout: an array of keys, and one of values.
struct Input {
  const std::uint32_t* keys;
  const std::uint32_t* values;

  __device__ Pair load(std::size_t i) const { return {keys[i], values[i]}; }
};

struct Output {
  std::uint32_t* keys;
  std::uint32_t* values;

  __device__ void store(unsigned i, Pair pair) const {
    keys[i] = pair.key;
    values[i] = pair.value;
  }
};

/// The layout between passes.
struct Spare {
  Pair* pairs;

  __device__ Pair load(std::size_t i) const { return pairs[i]; }
  __device__ void store(unsigned i, Pair pair) const { pairs[i] = pair; }
};

// ---- Thread ----

__device__ inline unsigned lane_index() { return threadIdx.x % warp_threads; }
__device__ inline unsigned warp_index() { return threadIdx.x / warp_threads; }

/// Returns byte number `pass` of the key, in one instruction.
__device__ inline unsigned digit_of(std::uint32_t key, unsigned pass) { return __byte_perm(key, 0, 0x4440 + pass); }

/// Returns where one of this thread's pairs is in the tile. A warp has a stretch of it, and takes that in rows of 32.
__device__ inline std::size_t place_in_tile(unsigned row) {
  return std::size_t{warp_index() * thread_items * warp_threads + lane_index()} + row * warp_threads;
}

/// Loads this thread's part of `size` pairs. The rest get the largest key, so a stable sort leaves them at the end.
template <class From>
__device__ void thread_load(From from, std::size_t first, unsigned size, Pair (&pairs)[thread_items]) {
  if (size == tile_items) {
#pragma unroll
    for (unsigned row = 0; row < thread_items; ++row) {
      pairs[row] = from.load(first + place_in_tile(row));
    }
    return;
  }
#pragma unroll
  for (unsigned row = 0; row < thread_items; ++row) {
    pairs[row] = place_in_tile(row) < size ? from.load(first + place_in_tile(row)) : Pair{~0U, 0};
  }
}

// A status says how many keys with one digit a tile has, alone or with all the tiles before it. Its two lowest bits say
// which, or are 0 if nothing is known yet. So no fence is needed. Only the last tile's count can outgrow the other 30
// bits, and no tile reads it.
constexpr unsigned kind_bits = 2;
constexpr std::uint32_t alone = 1;
constexpr std::uint32_t with_earlier = 2;

__device__ inline void post_status(std::uint32_t& status, unsigned count, std::uint32_t kind) {
  asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(&status), "r"(count << kind_bits | kind) : "memory");
}

__device__ inline std::uint32_t read_status(const std::uint32_t* status) {
  std::uint32_t word = 0;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(word) : "l"(status) : "memory");
  return word;
}

/// Returns how many keys with one digit the tiles before `tile` have. `column` is that digit's status in tile 0.
__device__ inline unsigned thread_look_back(const std::uint32_t* column, int tile) {
  unsigned earlier = 0;
  for (int nearest = tile - 1;; nearest -= window_tiles) {
    std::uint32_t window[window_tiles];
#pragma unroll
    for (int i = 0; i < window_tiles; ++i) {
      window[i] = nearest - i >= 0 ? read_status(column + (nearest - i) * digits) : with_earlier;
    }
#pragma unroll
    for (int i = 0; i < window_tiles; ++i) {
      while (window[i] == 0) {
        window[i] = read_status(column + (nearest - i) * digits);
      }
      earlier += window[i] >> kind_bits;
      if ((window[i] & with_earlier) != 0) {
        return earlier;
      }
    }
  }
}

// ---- Warp ----

/// Returns the lanes that have the same digit, by a ballot for each bit. That costs the same for any digits, unlike
/// __match_any_sync. In PTX, one predicate serves both the ballot and the choice of its side.
__device__ inline unsigned warp_match(unsigned digit) {
  unsigned peers = all_lanes;
#pragma unroll
  for (unsigned bit = 1; bit < digits; bit *= 2) {
    unsigned same_bit = 0;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
        : "=r"(same_bit)
        : "r"(digit & bit));
    peers &= same_bit;
  }
  return peers;
}

/// Gives each lane the next free place for its digit, in the order of the lanes.
__device__ inline unsigned warp_take_places(unsigned digit, unsigned* next_places) {
  const unsigned peers = warp_match(digit);
  const unsigned place = next_places[digit] + __popc(peers & ((1U << lane_index()) - 1));
  __syncwarp();
  if (peers >> lane_index() == 1) {  // the last of the peers
    next_places[digit] = place + 1;
  }
  __syncwarp();
  return place;
}

// ---- Block ----

/// Returns the sum of `count` over all earlier threads. Holds a barrier.
__device__ inline unsigned block_scan(unsigned count) {
  __shared__ unsigned warp_sums[block_warps];
  unsigned sum = count;
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const unsigned left = __shfl_up_sync(all_lanes, sum, distance);
    sum += lane_index() >= distance ? left : 0;
  }
  if (lane_index() == warp_threads - 1) {
    warp_sums[warp_index()] = sum;
  }
  __syncthreads();
#pragma unroll
  for (unsigned warp = 0; warp < block_warps; ++warp) {
    sum += warp < warp_index() ? warp_sums[warp] : 0;
  }
  return sum - count;
}

/// A block's shared memory.
struct Tile {
  Pair pairs[tile_items];
  /// First how many keys with each digit a warp has, and then the next place in `pairs` for one.
  unsigned by_warp[block_warps][digits];
  /// For each digit, what to add to a place in `pairs` to get the place in the output.
  unsigned shifts[digits];
};

__device__ inline Tile& block_tile() {
  extern __shared__ Pair shared_memory[];
  return *reinterpret_cast<Tile*>(shared_memory);
}

/// Returns how many keys of the tile have digit d, in thread d. Holds a barrier.
__device__ inline unsigned block_count(Tile& tile, const Pair (&pairs)[thread_items], unsigned pass) {
  unsigned* const mine = tile.by_warp[warp_index()];
#pragma unroll
  for (unsigned first = 0; first < digits; first += warp_threads) {
    mine[first + lane_index()] = 0;
  }
  __syncwarp();
#pragma unroll
  for (const Pair& pair : pairs) {
    // With digit_of(), the compiler would keep each digit in a register for the ranking, and run out of them.
    atomicAdd(&mine[(pair.key >> (pass * digit_bits)) % digits], 1);
  }
  __syncthreads();
  unsigned count = 0;
#pragma unroll
  for (const auto& counts : tile.by_warp) {
    count += counts[threadIdx.x];
  }
  return count;
}

/// Puts the counted pairs into `tile.pairs`, sorted by digit. Returns where digit d begins there, in thread d. Holds
/// barriers, and needs another before the pairs are read.
__device__ inline unsigned block_sort(Tile& tile, const Pair (&pairs)[thread_items], unsigned pass, unsigned count) {
  const unsigned begin = block_scan(count);
  unsigned place = begin;
#pragma unroll
  for (auto& counts : tile.by_warp) {
    const unsigned in_warp = counts[threadIdx.x];
    counts[threadIdx.x] = place;
    place += in_warp;
  }
  __syncthreads();
#pragma unroll
  for (const Pair& pair : pairs) {
    tile.pairs[warp_take_places(digit_of(pair.key, pass), tile.by_warp[warp_index()])] = pair;
  }
  return begin;
}

/// One pass. `starts` says where each digit begins in the output. It relies on blocks starting in order.
template <class From, class To>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    sweep(From from, To to, unsigned n, unsigned pass, const unsigned* starts, std::uint32_t* statuses) {
  Tile& tile = block_tile();
  const unsigned first = blockIdx.x * tile_items;
  const unsigned size = min(n - first, tile_items);
  Pair pairs[thread_items];
  thread_load(from, first, size, pairs);

  // The count is posted before the ranking and the look-back comes after it, so that few blocks have to wait.
  const unsigned digit = threadIdx.x;
  std::uint32_t& status = statuses[blockIdx.x * digits + digit];
  const unsigned count = block_count(tile, pairs, pass);
  post_status(status, count, alone);
  const unsigned begin = block_sort(tile, pairs, pass, count);
  const unsigned start = starts[digit];
  const unsigned earlier = thread_look_back(statuses + digit, static_cast<int>(blockIdx.x));
  post_status(status, earlier + count, with_earlier);
  tile.shifts[digit] = start + earlier - begin;
  __syncthreads();

#pragma unroll
  for (unsigned row = 0; row < thread_items; ++row) {
    const unsigned i = row * block_threads + threadIdx.x;
    const Pair pair = tile.pairs[i];
    const unsigned place = i + tile.shifts[digit_of(pair.key, pass)];
    if (i < size) {
      to.store(place, pair);
    }
  }
}

/// Sorts an input of one tile, with all passes in shared memory.
__global__ void __launch_bounds__(block_threads) sort_lone_tile(Input from, Output to, unsigned n) {
  Tile& tile = block_tile();
  Pair pairs[thread_items];
  thread_load(from, 0, n, pairs);
#pragma unroll 1
  for (unsigned pass = 0; pass < passes; ++pass) {
    block_sort(tile, pairs, pass, block_count(tile, pairs, pass));
    __syncthreads();
#pragma unroll
    for (unsigned row = 0; row < thread_items; ++row) {
      pairs[row] = tile.pairs[place_in_tile(row)];
    }
  }
  for (unsigned i = threadIdx.x; i < n; i += block_threads) {
    to.store(i, tile.pairs[i]);
  }
}

// ---- The histograms of all passes ----

constexpr unsigned counting_threads = 512;
/// A block of count_digits has at least this many keys, which makes its table worth clearing and adding up.
constexpr unsigned least_counted_keys = 8192;
constexpr unsigned pass_columns = warp_threads / passes;

/// The table has a column for each bank, and eight columns belong to each pass. The lanes take the passes in different
/// orders, so that no two ever meet in a bank.
__device__ inline void thread_count(std::uint32_t key, unsigned (*table)[warp_threads]) {
#pragma unroll
  for (unsigned step = 0; step < passes; ++step) {
    const unsigned column = (threadIdx.x + step * pass_columns) % warp_threads;
    atomicAdd(&table[digit_of(key, column / pass_columns)][column], 1);
  }
}

/// Adds to histograms[pass * digits + d] the number of keys that have digit d in that pass.
__global__ void __launch_bounds__(counting_threads)
    count_digits(const std::uint32_t* __restrict__ keys, unsigned n, unsigned* histograms) {
  __shared__ unsigned table[digits][warp_threads];
  for (unsigned digit = warp_index(); digit < digits; digit += counting_threads / warp_threads) {
    table[digit][lane_index()] = 0;
  }
  __syncthreads();

  constexpr unsigned vector_keys = sizeof(uint4) / sizeof(*keys);
  const unsigned thread = blockIdx.x * counting_threads + threadIdx.x;
#pragma unroll 4
  for (unsigned i = thread; i < n / vector_keys; i += gridDim.x * counting_threads) {
    const uint4 vector = reinterpret_cast<const uint4*>(keys)[i];
    thread_count(vector.x, table);
    thread_count(vector.y, table);
    thread_count(vector.z, table);
    thread_count(vector.w, table);
  }
  if (thread < n % vector_keys) {
    thread_count(keys[n - 1 - thread], table);
  }
  __syncthreads();

  for (unsigned i = threadIdx.x; i < passes * digits; i += counting_threads) {
    unsigned count = 0;
    for (unsigned column = 0; column < pass_columns; ++column) {
      count += table[i % digits][i / digits * pass_columns + (column + i) % pass_columns];
    }
    atomicAdd(&histograms[i], count);
  }
}

/// Turns the histogram of each pass into the places where its digits begin.
__global__ void scan_histograms(unsigned* histograms) {
  unsigned& entry = histograms[blockIdx.x * digits + threadIdx.x];
  entry = block_scan(entry);
}

// ---- Device ----

/// A Tile is larger than the 48 KB that a kernel gets without asking.
template <class... Parameters, class... Arguments>
void launch_tiles(void (*kernel)(Parameters...), unsigned tiles, Arguments... arguments) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Tile));
  kernel<<<tiles, block_threads, sizeof(Tile)>>>(arguments...);
}

inline unsigned counting_blocks(unsigned n) {
  constexpr unsigned blocks_on_a_multiprocessor = 4;
  int device = 0;
  int multiprocessors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  return std::min((n - 1) / least_counted_keys + 1, blocks_on_a_multiprocessor * multiprocessors);
}

}  // namespace sweeping

/// Sorts the pairs by key. Pairs with equal keys keep their order.
inline void onesweep(const std::uint32_t* keys, const std::uint32_t* values, std::size_t n, std::uint32_t* sorted_keys,
                     std::uint32_t* sorted_values, spanlab::Workspace& workspace) {
  using namespace sweeping;
  if (n == 0) {
    return;
  }
  const Input input{keys, values};
  const Output output{sorted_keys, sorted_values};
  const auto size = static_cast<unsigned>(n);
  const unsigned tiles = (size - 1) / tile_items + 1;
  if (tiles == 1) {
    launch_tiles(sort_lone_tile, 1, input, output, size);
    return;
  }

  // The histograms and the statuses of all passes share an array, so that one call clears them.
  const std::size_t words = std::size_t{passes} * digits * (1 + tiles);
  auto* const histograms = workspace.alloc<std::uint32_t>(words);
  std::uint32_t* const statuses = histograms + passes * digits;
  cudaMemsetAsync(histograms, 0, words * sizeof(*histograms));
  count_digits<<<counting_blocks(size), counting_threads>>>(keys, size, histograms);
  scan_histograms<<<passes, digits>>>(histograms);

  const auto run_pass = [&](unsigned pass, auto from, auto to) {
    launch_tiles(sweep<decltype(from), decltype(to)>, tiles, from, to, size, pass, histograms + pass * digits,
                 statuses + pass * tiles * digits);
  };
  const Spare one{workspace.alloc<Pair>(n)};
  const Spare other{workspace.alloc<Pair>(n)};
  run_pass(0, input, one);
  run_pass(1, one, other);
  run_pass(2, other, one);
  run_pass(3, one, output);
}

}  // namespace applications
