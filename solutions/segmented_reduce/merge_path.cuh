// Segmented reduce, balanced by merge path (Merrill and Garland, 2016).
//
// Picture one list that merges the n values with the m segment ends. Cut into equal tiles, it gives every block the
// same load, whether that is a sliver of one giant segment or thousands of empty ones. A binary search finds each cut.
// A block scans its values, starting afresh at each segment, and reads a segment's total off its last value. What the
// tile holds of a segment that ends in a later tile is its carry; the carries are reduced by segment in turn, and
// joined on from the left.
//
// Work: O(n + m). Span: O(log(n + m)). Traffic: each value, offset and result once.
//
// The searches and the carries take launches of their own, which do not pay when the segments are few. A second path,
// in the namespace `few`, then does everything in one launch.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {
namespace merged {

constexpr int block_threads = 256;
/// Odd, so that threads walking their own runs of shared memory keep to different banks.
constexpr int thread_vectors = 7;
/// A block asks L2 for the values this far ahead of its own, so that DRAM stays busy while blocks compute.
constexpr int prefetch_bytes = 2 << 20;

constexpr int warp_threads = 32;
constexpr int last_lane = warp_threads - 1;
constexpr unsigned all_lanes = 0xffffffffU;
constexpr int block_warps = block_threads / warp_threads;
constexpr int vector_bytes = 16;
constexpr int tile_vectors = block_threads * thread_vectors;

template <class T>
constexpr int vector_items = vector_bytes / sizeof(T);

/// Elements that one instruction can move.
template <class T, int Size = vector_items<T>>
struct alignas(Size * sizeof(T)) Vector {
  T items[Size];
};

/// Values plus segment ends in a tile. Both arrays are staged in whole vectors, which can waste one at either end of
/// each.
template <class T>
constexpr int tile_steps = (tile_vectors - 4) * vector_items<T>;

/// For each value of a vector, whether it is a head: the first of its segment in this tile.
template <class T>
using Heads = Vector<bool, vector_items<T>>;

/// A place in the merged list: how many values and segment ends come before it.
struct Cut {
  std::uint32_t values;
  std::uint32_t segments;
};

/// Part of a segment's total that lies before the part already in the output.
template <class T>
struct Carry {
  std::uint32_t segment;
  T value;
};

// ---- Instructions that only newer GPUs have ----

/// Starts a copy from global to shared memory that needs no register; finish_copies() awaits it.
template <class T>
__device__ void start_copy(T* to, const T* from) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
#else
  *reinterpret_cast<Vector<T>*>(to) = *reinterpret_cast<const Vector<T>*>(from);
#endif
}

__device__ inline void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
#endif
}

/// Asks L2 for `count` elements from about array[first] on, if the array's `size` has room for them.
template <class T>
__device__ void prefetch([[maybe_unused]] const T* array, std::size_t size, std::size_t first, int count) {
  if (count >= vector_items<T> && first + count <= size) {
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(array + first - first % vector_items<T>),
                 "r"(count / vector_items<T> * vector_bytes));
#endif
  }
}

/// Waits for the kernel before this one to end, and lets the next one get ready meanwhile.
__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
}

// ---- Thread ----

/// Cuts the merged list after its first `steps` entries.
__device__ inline Cut cut_after(std::size_t steps, const std::uint32_t* offsets, std::size_t n, std::size_t m) {
  std::size_t low = steps > n ? steps - n : 0;
  std::size_t high = steps < m ? steps : m;
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    if (offsets[middle + 1] + middle < steps) {  // Where that segment's end is in the list.
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return {static_cast<std::uint32_t>(steps - low), static_cast<std::uint32_t>(low)};
}

/// The total of a stretch of values since its last head.
template <class T>
struct Tail {
  T value;
  bool has_head;
};

/// Scans this thread's run of the `vectors` staged ones in place, starting afresh at each head.
template <class T, class Op>
__device__ Tail<T> thread_scan(Vector<T>* values, const Heads<T>* heads, int vectors, Op op, T identity) {
  Tail<T> tail{identity, false};
#pragma unroll
  for (int step = 0; step < thread_vectors; ++step) {
    const int v = static_cast<int>(threadIdx.x) * thread_vectors + step;
    if (v < vectors) {
      Vector<T> vector = values[v];
      const Heads<T> is_head = heads[v];
      for (int i = 0; i < vector_items<T>; ++i) {
        tail.value = op(is_head.items[i] ? identity : tail.value, vector.items[i]);
        tail.has_head |= is_head.items[i];
        vector.items[i] = tail.value;
      }
      values[v] = vector;
    }
  }
  return tail;
}

// ---- Warp ----

/// Inclusive scan of the lanes' tails.
template <class T, class Op>
__device__ Tail<T> warp_scan(Tail<T> tail, Op op) {
  const int lane = static_cast<int>(threadIdx.x % warp_threads);
  const unsigned heads = __ballot_sync(all_lanes, tail.has_head) << (last_lane - lane);
  // How many lanes to the left belong to the same segment.
  const int reach = heads != 0 ? __clz(static_cast<int>(heads)) : lane;
#pragma unroll
  for (int distance = 1; distance < warp_threads; distance *= 2) {
    const T left = __shfl_up_sync(all_lanes, tail.value, distance);
    if (distance <= reach) {
      tail.value = op(left, tail.value);
    }
  }
  return {tail.value, heads != 0};
}

// ---- Block ----

/// Inclusive scan of the threads' tails. Holds a barrier; a kernel may call it once.
template <class T, class Op>
__device__ T block_scan(Tail<T> tail, Op op) {
  __shared__ Tail<T> warp_tails[block_warps];
  int warp = static_cast<int>(threadIdx.x / warp_threads);
  tail = warp_scan(tail, op);
  if (threadIdx.x % warp_threads == last_lane) {
    warp_tails[warp] = tail;
  }
  __syncthreads();
  while (!tail.has_head && warp > 0) {
    const Tail<T> left = warp_tails[--warp];
    tail = {op(left.value, tail.value), left.has_head};
  }
  return tail.value;
}

/// A range of a global array, copied to shared memory from the vector boundary before it.
template <class T>
struct Staged {
  T* items;
  int begin;  ///< Where the range starts in `items`.
  int end;

  __device__ int vectors() const { return (end + vector_items<T> - 1) / vector_items<T>; }
};

/// Starts to copy array[first] up to, but without, array[last]. Reads nothing beyond that.
template <class T>
__device__ Staged<T> block_stage(void* shared, const T* array, std::size_t first, std::size_t last, T padding) {
  const auto begin = static_cast<int>(first % vector_items<T>);
  const Staged<T> staged{static_cast<T*>(shared), begin, begin + static_cast<int>(last - first)};
  const T* const from = array + (first - begin);
  const int whole = staged.end - staged.end % vector_items<T>;
  const int thread = static_cast<int>(threadIdx.x);
  for (int i = thread * vector_items<T>; i < whole; i += block_threads * vector_items<T>) {
    start_copy(staged.items + i, from + i);
  }
  if (const int i = whole + thread; i < staged.vectors() * vector_items<T>) {
    staged.items[i] = i < staged.end ? from[i] : padding;
  }
  return staged;
}

/// One tile in shared memory. Its pieces are what it holds of each segment that ends in it, and then of the one that it
/// leaves open.
template <class T>
struct Tile {
  Staged<T> values;
  Staged<std::uint32_t> offsets;
  std::uint32_t origin;  ///< The index in the input of values.items[0].

  __device__ int closed_pieces() const { return offsets.end - offsets.begin - 1; }

  __device__ int piece_begin(int piece) const {
    return piece == 0 ? values.begin : static_cast<int>(offsets.items[offsets.begin + piece] - origin);
  }

  __device__ int piece_end(int piece) const { return piece == closed_pieces() ? values.end : piece_begin(piece + 1); }
};

/// Reads a piece's total off the scanned values. `run_totals` is block_scan()'s result by thread.
template <class T, class Op>
__device__ T piece_total(const Tile<T>& tile, int piece, const T* run_totals, Op op, T identity) {
  constexpr unsigned run_items = thread_vectors * vector_items<T>;
  const unsigned begin = tile.piece_begin(piece);
  const unsigned end = tile.piece_end(piece);
  if (begin == end) {
    return identity;
  }
  const unsigned run = (end - 1) / run_items;
  const T in_last_run = tile.values.items[end - 1];
  return begin < run * run_items ? op(run_totals[run - 1], in_last_run) : in_last_run;
}

/// Stages the stretch of the merged list between two cuts, and marks where its pieces begin in `heads`.
template <class T>
__device__ Tile<T> block_load(Vector<T>* buffer, Heads<T>* heads, const T* in, const std::uint32_t* offsets, Cut from,
                              Cut to, T identity) {
  const int thread = static_cast<int>(threadIdx.x);
  Tile<T> tile;
  tile.values = block_stage(buffer, in, from.values, to.values, identity);
  tile.offsets = block_stage(buffer + tile.values.vectors(), offsets, from.segments, std::size_t{to.segments} + 1, 0U);
  tile.origin = from.values - tile.values.begin;
  for (int v = thread; v < tile.values.vectors(); v += block_threads) {
    heads[v] = {};
  }
  finish_copies();
  __syncthreads();

  for (int piece = thread; piece <= tile.closed_pieces(); piece += block_threads) {
    if (const int begin = tile.piece_begin(piece); begin < tile.piece_end(piece)) {
      reinterpret_cast<bool*>(heads)[begin] = true;
    }
  }
  __syncthreads();
  return tile;
}

/// Tile i lies between cuts i and i + 1.
template <class T>
__global__ void find_cuts(const std::uint32_t* offsets, std::size_t n, std::size_t m, Cut* cuts, unsigned tiles) {
  await_previous_kernel();
  const std::size_t i = blockIdx.x * block_threads + threadIdx.x;
  if (i <= tiles) {
    cuts[i] = cut_after(min(i * tile_steps<T>, n + m), offsets, n, m);
  }
}

/// Writes the total of each piece that ends in the block's tile, and the open piece as its carry.
template <class T, class Op>
__global__ void __launch_bounds__(block_threads)
    reduce_tiles(const T* in, std::size_t n, const std::uint32_t* offsets, const Cut* cuts, T* out, Carry<T>* carries,
                 Op op, T identity) {
  __shared__ Vector<T> buffer[tile_vectors];  // The values, and behind them the offsets.
  __shared__ Heads<T> heads[tile_vectors];
  __shared__ T run_totals[block_threads];
  const int thread = static_cast<int>(threadIdx.x);

  await_previous_kernel();
  const Cut from = cuts[blockIdx.x];
  const Cut to = cuts[blockIdx.x + 1];
  if (thread == 0) {
    prefetch(in, n, from.values + prefetch_bytes / sizeof(T), static_cast<int>(to.values - from.values));
  }
  const Tile<T> tile = block_load(buffer, heads, in, offsets, from, to, identity);
  run_totals[thread] = block_scan(thread_scan(buffer, heads, tile.values.vectors(), op, identity), op);
  __syncthreads();

  for (int piece = thread; piece < tile.closed_pieces(); piece += block_threads) {
    out[from.segments + piece] = piece_total(tile, piece, run_totals, op, identity);
  }
  if (thread == block_threads - 1) {
    carries[blockIdx.x] = {to.segments, piece_total(tile, tile.closed_pieces(), run_totals, op, identity)};
  }
}

/// Reduces neighbouring carries of one segment and joins the total to its result. A block's last total may have more to
/// its right, so it becomes a carry of the next round.
template <class T, class Op>
__global__ void join_carries(const Carry<T>* carries, unsigned count, Carry<T>* next_round, T* out, Op op, T identity) {
  await_previous_kernel();
  const unsigned i = blockIdx.x * block_threads + threadIdx.x;
  const Carry<T> carry = i < count ? carries[i] : Carry<T>{0, identity};
  const bool head = i == 0 || i >= count || carries[i - 1].segment != carry.segment;
  const T total = block_scan(Tail<T>{carry.value, head}, op);
  if (i >= count) {
    return;
  }
  if (i + 1 == count || threadIdx.x + 1 == block_threads) {
    next_round[blockIdx.x] = {carry.segment, total};
  } else if (carries[i + 1].segment != carry.segment) {
    out[carry.segment] = op(total, out[carry.segment]);
  }
}

// ---- Device ----

/// Launches a kernel that may overlap the one before it, up to its await_previous_kernel().
template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), unsigned blocks, Arguments... arguments) {
  constexpr int first_architecture = 90;
  cudaFuncAttributes compiled{};
  cudaFuncGetAttributes(&compiled, kernel);
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = block_threads;
  config.attrs = &overlap;
  config.numAttrs = compiled.ptxVersion >= first_architecture ? 1 : 0;
  cudaLaunchKernelEx(&config, kernel, arguments...);
}

inline unsigned divide_up(std::size_t count, std::size_t divisor) {
  return static_cast<unsigned>((count + divisor - 1) / divisor);
}

}  // namespace merged

// A block for each segment, which costs little as long as the segments are few or long.
//
// To keep the load even, the input is also divided into equal chunks, each with a block of its own. A segment that is
// longer than a chunk is cut into pieces where chunks begin. Its own block reduces the first piece, the chunks' blocks
// reduce the others, and whichever finishes last joins the pieces in order. So no block reads more than one chunk.
namespace few {

using merged::all_lanes;
using merged::divide_up;
using merged::Vector;
using merged::vector_items;
using merged::warp_threads;

/// A lane's run is this many adjacent vectors, so that a warp needs few shuffles for each byte.
constexpr int run_vectors = 2;
/// A lane loads this many runs before it uses the first.
constexpr int lane_runs = 2;
/// A row of vectors is one run for each lane, and a batch is what a warp loads at once.
constexpr int row_vectors = warp_threads * run_vectors;
constexpr int batch_vectors = lane_runs * row_vectors;
template <class T>
constexpr unsigned thread_items = lane_runs * run_vectors * vector_items<T>;
/// A segment is short if it has at most this many values for each lane. One warp reduces it, with no barrier.
constexpr int short_lane_items = 8;

constexpr int small_block = 128;
constexpr int middle_block = 256;
constexpr int large_block = 512;
/// The compiler may use as many registers as fit this many threads. That lets it issue all of a batch's loads together.
#if __CUDA_ARCH__ >= 800
constexpr int multiprocessor_threads = 1536;
#else
constexpr int multiprocessor_threads = 1024;
#endif

constexpr unsigned chunk_items = 1 << 16;
/// A grid cannot have more rows than this, and each chunk takes one.
constexpr unsigned most_chunks = 65'535;

/// While they wait for their offsets, the first blocks ask L2 for up to this much of the input.
constexpr unsigned prefetch_bytes = 4 << 20;

/// How many pieces of a long segment are finished, at the index of the chunk in which the segment begins. Scratch
/// memory would need a launch to clear it. These start at zero, and the last piece sets its counter back. So two calls
/// must not run at the same time, which the default stream ensures.
__device__ unsigned finished_pieces[most_chunks];

/// The places from `begin` up to, but without, `end`.
struct Range {
  unsigned begin;
  unsigned end;

  __device__ unsigned size() const { return end - begin; }
};

// ---- Thread ----

template <class T, int Size, class Op>
__device__ T thread_reduce(const T (&items)[Size], Op op, T total) {
#pragma unroll
  for (const T item : items) {
    total = op(total, item);
  }
  return total;
}

// ---- Warp ----

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_threads); }

/// Each lane has a value for each row. Joins all rows to `total`, in lane 0. The rows' shuffles overlap.
template <class T, int Rows, class Op>
__device__ T warp_total(T (&rows)[Rows], Op op, T total) {
#pragma unroll
  for (int distance = 1; distance < warp_threads; distance *= 2) {
#pragma unroll
    for (T& x : rows) {
      x = op(x, __shfl_down_sync(all_lanes, x, distance));
    }
  }
  return thread_reduce(rows, op, total);
}

/// The total of a short segment's `count` values, in lane 0.
template <class T, class Op>
__device__ T warp_reduce_short(const T* values, int count, Op op, T identity) {
  const int first = lane_index() * short_lane_items;
  T items[short_lane_items];
#pragma unroll
  for (int i = 0; i < short_lane_items; ++i) {
    items[i] = first + i < count ? values[first + i] : identity;
  }
  T row[] = {thread_reduce(items, op, identity)};
  return warp_total(row, op, identity);
}

/// The total of `count` vectors, in lane 0.
template <class T, class Op>
__device__ T warp_reduce(const Vector<T>* vectors, int count, Op op, T identity) {
  const int first = lane_index() * run_vectors;
  const Vector<T>* next = vectors + first;
  T total = identity;
#pragma unroll 1
  for (int left = count; left > 0; left -= batch_vectors, next += batch_vectors) {
    Vector<T> runs[lane_runs][run_vectors];
#pragma unroll
    for (int r = 0; r < lane_runs; ++r) {
#pragma unroll
      for (int v = 0; v < run_vectors; ++v) {
        for (T& item : runs[r][v].items) {
          item = identity;
        }
        if (r * row_vectors + v < left - first) {
          runs[r][v] = next[r * row_vectors + v];
        }
      }
    }
    T rows[lane_runs];
#pragma unroll
    for (int r = 0; r < lane_runs; ++r) {
      rows[r] = identity;
#pragma unroll
      for (const Vector<T>& vector : runs[r]) {
        rows[r] = thread_reduce(vector.items, op, rows[r]);
      }
    }
    total = warp_total(rows, op, total);
  }
  return total;
}

/// The segment that holds the value at `index`. In each step the lanes test 32 offsets.
__device__ inline unsigned warp_find_segment(const std::uint32_t* offsets, unsigned m, unsigned index) {
  unsigned segment = 0;
  for (unsigned stride = m; stride > 1;) {
    stride = (stride - 1) / warp_threads + 1;
    const unsigned probe = segment + (lane_index() + 1) * stride;
    segment += stride * __popc(__ballot_sync(all_lanes, probe < m && offsets[probe] <= index));
  }
  return segment;
}

// ---- Block ----

/// The total of a range of an array, in thread 0. Holds a barrier, and two calls need another between them.
template <int Threads, class T, class Op>
__device__ T block_reduce(const T* array, Range range, Op op, T identity) {
  constexpr int warps = Threads / warp_threads;
  constexpr unsigned loose = vector_items<T>;
  // The elements before the first whole vector, the total of each warp's share, and the elements after the last one.
  __shared__ alignas(Vector<T>) T parts[loose + warps + loose];
  const int warp = static_cast<int>(threadIdx.x / warp_threads);
  const unsigned first = range.begin + min(range.size(), -range.begin % loose);
  const auto vectors = static_cast<int>((range.end - first) / loose);

  // The last warp's share is the smallest, so it has time for the loose elements.
  if (const unsigned i = threadIdx.x - (Threads - 2 * loose); i < 2 * loose) {
    const Range side = i < loose ? Range{range.begin, first} : Range{first + vectors * loose, range.end};
    parts[i < loose ? i : warps + i] = i % loose < side.size() ? array[side.begin + i % loose] : identity;
  }
  const int share =
      static_cast<unsigned>(vectors + warps * batch_vectors - 1) / (warps * batch_vectors) * batch_vectors;
  const T total = warp_reduce(reinterpret_cast<const Vector<T>*>(array + first) + warp * share,
                              min(share, vectors - warp * share), op, identity);
  if (lane_index() == 0) {
    parts[loose + warp] = total;
  }
  __syncthreads();
  return threadIdx.x == 0 ? thread_reduce(parts, op, identity) : identity;
}

/// Reduces the piece of a long segment that starts at `begin`. The first piece's total goes to `result`, and a later
/// one's to `chunk_totals`. The block that finishes last joins them.
template <int Threads, class T, class Op>
__device__ void block_reduce_piece(const T* in, Range segment, unsigned begin, T* chunk_totals, T* result, Op op,
                                   T identity) {
  const unsigned first_chunk = segment.begin / chunk_items;
  const Range later_chunks{first_chunk + 1, (segment.end - 1) / chunk_items + 1};
  const unsigned size = min(segment.end - begin, chunk_items - begin % chunk_items);
  const T total = block_reduce<Threads>(in, {begin, begin + size}, op, identity);
  bool is_last = false;
  if (threadIdx.x == 0) {
    (begin == segment.begin ? *result : chunk_totals[begin / chunk_items]) = total;
    __threadfence();
    is_last = atomicInc(&finished_pieces[first_chunk], later_chunks.size()) == later_chunks.size();
    __threadfence();
  }
  if (__syncthreads_or(static_cast<int>(is_last)) != 0) {
    const T rest = block_reduce<Threads>(chunk_totals, later_chunks, op, identity);
    if (threadIdx.x == 0) {
      *result = op(*result, rest);
    }
  }
}

/// The grid has a row for each chunk. The last block of a row is the chunk's, and the others are segments'. So the
/// chunks' searches are spread over the whole launch, and the memory stays busy during them.
template <int Threads, class T, class Op>
__global__ void __launch_bounds__(Threads, multiprocessor_threads / Threads)
    reduce_segments(const T* in, unsigned n, const std::uint32_t* offsets, unsigned m, T* chunk_totals, T* out, Op op,
                    T identity) {
  constexpr unsigned prefetching_blocks = prefetch_bytes / (Threads * thread_items<T> * sizeof(T));
  const unsigned row_segments = gridDim.x - 1;
  const bool has_chunk = blockIdx.x == row_segments;
  const unsigned chunk_begin = blockIdx.y * chunk_items;
  const unsigned s = has_chunk ? warp_find_segment(offsets, m, chunk_begin) : blockIdx.y * row_segments + blockIdx.x;
  if (s >= m) {
    return;
  }
  const Range segment{offsets[s], offsets[s + 1]};
  if (const unsigned i = (s * Threads + threadIdx.x) * thread_items<T>; !has_chunk && s < prefetching_blocks && i < n) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(in + i));
  }

  if (const bool is_long = segment.size() > chunk_items; has_chunk || is_long) {
    // A chunk's block has work only if a long segment reaches into the chunk from the one before.
    if (!has_chunk || (is_long && segment.begin < chunk_begin)) {
      block_reduce_piece<Threads>(in, segment, has_chunk ? chunk_begin : segment.begin, chunk_totals, out + s, op,
                                  identity);
    }
    return;
  }
  T total = identity;
  if (segment.size() > warp_threads * short_lane_items) {
    total = block_reduce<Threads>(in, segment, op, identity);
  } else if (threadIdx.x < warp_threads && segment.size() > 0) {
    total = warp_reduce_short(in + segment.begin, static_cast<int>(segment.size()), op, identity);
  }
  if (threadIdx.x == 0) {
    out[s] = total;
  }
}

// ---- Device ----

/// Whether this path is the faster one. On an H100, merge path's extra launches cost about as much as 10,000 of these
/// blocks, and one block costs about as much as reading 1,024 values.
inline bool is_faster(std::size_t n, std::size_t m) {
  constexpr std::size_t free_blocks = 10'000;
  constexpr std::size_t values_for_a_block = 1024;
  return m <= free_blocks + n / values_for_a_block && n <= most_chunks * chunk_items;
}

template <class T, class Op>
void reduce(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
            spanlab::Workspace& workspace) {
  // About as many middle blocks as an H100 holds at once. Up to there, smaller ones would gain nothing.
  constexpr std::size_t resident_blocks = 1100;
  const unsigned chunks = n == 0 ? 1 : divide_up(n, chunk_items);
  T* const chunk_totals = workspace.alloc<T>(chunks);
  const auto launch = [&](auto kernel, int threads) {
    kernel<<<dim3(divide_up(m, chunks) + 1, chunks), threads>>>(
        in, static_cast<unsigned>(n), offsets, static_cast<unsigned>(m), chunk_totals, out, op, identity);
  };
  // A block should load a segment of the mean length in one batch for each warp.
  const std::size_t wanted_threads = n / m / thread_items<T>;
  if (wanted_threads >= large_block) {
    launch(reduce_segments<large_block, T, Op>, large_block);
  } else if (wanted_threads > small_block || m <= resident_blocks) {
    launch(reduce_segments<middle_block, T, Op>, middle_block);
  } else {
    launch(reduce_segments<small_block, T, Op>, small_block);
  }
}

}  // namespace few

/// out[s] = the total of in[offsets[s]] up to, but without, in[offsets[s + 1]].
template <class T, class Op>
void merge_path(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                spanlab::Workspace& workspace) {
  using namespace merged;
  if (m == 0) {
    return;
  }
  if (few::is_faster(n, m)) {
    few::reduce(in, n, offsets, m, out, op, identity, workspace);
    return;
  }
  const unsigned tiles = divide_up(n + m, tile_steps<T>);
  auto* const cuts = workspace.alloc<Cut>(tiles + 1);
  auto* carries = workspace.alloc<Carry<T>>(tiles);
  find_cuts<T><<<divide_up(tiles + 1, block_threads), block_threads>>>(offsets, n, m, cuts, tiles);
  launch_early(reduce_tiles<T, Op>, tiles, in, n, offsets, cuts, out, carries, op, identity);

  // The very last carry is empty, since the last tile closes every segment.
  for (unsigned count = tiles; count > 1;) {
    const unsigned blocks = divide_up(count, block_threads);
    auto* const next_round = workspace.alloc<Carry<T>>(blocks);
    launch_early(join_carries<T, Op>, blocks, carries, count, next_round, out, op, identity);
    carries = next_round;
    count = blocks;
  }
}

}  // namespace segmented_reduce
