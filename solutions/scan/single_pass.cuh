// Single-pass scan by decoupled look-back (Merrill and Garland, 2016).
//
// A block scans one tile. It publishes the tile's total at once, and then finds its own prefix by combining its
// predecessors' totals, backwards, until it meets one that already knows its prefix. No block waits for a chain of
// others, and each element is read once and written once.
//
// Work: about 2n. Traffic: 2n elements, the same as a copy.
//
// A tile cannot finish before all earlier ones have loaded, so one slow read from DRAM stalls many blocks. Each block
// therefore asks L2 for a tile some way ahead, whose own block then finds it there.
#pragma once

#include <spanlab/assignment.cuh>

#include <cstring>

namespace scan {
namespace look_back {

constexpr int block_threads = 192;
/// Odd, so that threads walking their own runs of shared memory keep to different banks. Longer runs gain a little on
/// the largest inputs, and lose more on small ones, where the time of one block is the time of the scan.
constexpr int thread_vectors = 5;
/// How far ahead to prefetch: about what DRAM delivers during one slow read. Much further, and L2 evicts tiles unused.
constexpr int prefetch_bytes = 2 << 20;

constexpr int warp_threads = 32;
constexpr int last_lane = warp_threads - 1;
constexpr unsigned all_lanes = 0xffffffffU;
constexpr int block_warps = block_threads / warp_threads;
constexpr int vector_bytes = 16;
constexpr int sector_bytes = 32;
constexpr int tile_vectors = block_threads * thread_vectors;
constexpr int tile_bytes = tile_vectors * vector_bytes;

/// As many elements as one instruction can move.
template <class T>
struct alignas(vector_bytes) Vector {
  static constexpr int size = vector_bytes / sizeof(T);
  T items[size];
};

template <class T>
constexpr int tile_items = tile_bytes / sizeof(T);
/// A warp's part of a tile is its slice, and a thread's part of that is its run.
template <class T>
constexpr int slice_items = tile_items<T> / block_warps;

// ---- Instructions that only newer GPUs have ----

/// Starts a copy from global to shared memory that needs no register; finish_copies() awaits it.
template <class T>
__device__ void start_copy(Vector<T>* to, const Vector<T>* from) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
#else
  *to = *from;
#endif
}

__device__ inline void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
#endif
}

__device__ inline void prefetch_tile([[maybe_unused]] const void* tile) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(tile), "n"(tile_bytes));
#endif
}

/// Lets a kernel that launch_early() queued behind this one start now.
__device__ inline void release_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Returns once the kernel before this one has ended and its writes are visible.
__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// ---- What a tile tells the later ones ----

enum class Known : std::uint32_t { nothing, total, prefix };

template <class T>
struct Report {
  Known known;
  T value;  ///< The tile's own total, or that of everything up to the tile's end.
};

/// A report in global memory. Only 64 bits are atomic on every GPU, so each half of the value shares a word with its
/// own copy of the flag. No fence is needed: a reader that finds the flags equal has a whole value. A mailbox has a
/// sector to itself, since L2 serves the readers and writers of one sector in turn.
template <class T>
class alignas(sector_bytes) Mailbox {
 public:
  __device__ void post(Report<T> report) {
    std::uint32_t halves[2] = {};
    std::memcpy(halves, &report.value, sizeof(T));
    const std::uint64_t flag = static_cast<std::uint64_t>(report.known) << half_bits;
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(words_), "l"(flag | halves[0]), "l"(flag | halves[1])
                 : "memory");
  }

  __device__ Report<T> read() const {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(words_) : "memory");
    const std::uint32_t halves[] = {static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high)};
    const bool whole = low >> half_bits == high >> half_bits;
    Report<T> report{whole ? static_cast<Known>(low >> half_bits) : Known::nothing, T{}};
    std::memcpy(&report.value, halves, sizeof(T));
    return report;
  }

 private:
  static_assert(sizeof(T) <= sizeof(std::uint64_t));
  static constexpr int half_bits = 32;
  std::uint64_t words_[2];
};

// ---- Thread ----

template <class T, class Op>
__device__ T thread_reduce(const Vector<T>* run, Op op, T total) {
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    const Vector<T> vector = run[v];
    for (const T item : vector.items) {
      total = op(total, item);
    }
  }
  return total;
}

/// Scans the thread's run in place, continuing from `prefix`.
template <class T, class Op>
__device__ void thread_scan(Vector<T>* run, Op op, T prefix) {
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    Vector<T> vector = run[v];
    for (T& item : vector.items) {
      item = prefix = op(prefix, item);
    }
    run[v] = vector;
  }
}

// ---- Warp ----

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_threads); }

/// Inclusive scan of the first `Lanes` lanes.
template <int Lanes = warp_threads, class T, class Op>
__device__ T warp_scan(T x, Op op) {
#pragma unroll
  for (int distance = 1; distance < Lanes; distance *= 2) {
    const T left = __shfl_up_sync(all_lanes, x, distance);
    if (lane_index() >= distance) {
      x = op(left, x);
    }
  }
  return x;
}

/// Turns an inclusive scan into an exclusive one.
template <class T>
__device__ T warp_shift(T x, T identity) {
  const T left = __shfl_up_sync(all_lanes, x, 1);
  return lane_index() == 0 ? identity : left;
}

/// Copies `count` elements to the warp's slice, and pads the rest of it.
template <class T>
__device__ void warp_load(Vector<T>* slice, const T* in, int count, T identity) {
  const int whole_vectors = count / Vector<T>::size;
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    if (const int i = v * warp_threads + lane_index(); i < whole_vectors) {
      start_copy(slice + i, reinterpret_cast<const Vector<T>*>(in) + i);
    }
  }
#pragma unroll 1
  for (int i = whole_vectors + lane_index(); i < warp_threads * thread_vectors; i += warp_threads) {
    Vector<T> padded;
    for (int item = 0; item < Vector<T>::size; ++item) {
      const int at = i * Vector<T>::size + item;
      padded.items[item] = at < count ? in[at] : identity;
    }
    slice[i] = padded;
  }
  finish_copies();
  __syncwarp();
}

/// Copies the first `count` elements of the slice to `out`.
template <class T>
__device__ void warp_store(const Vector<T>* slice, T* out, int count) {
  __syncwarp();
  const int whole_vectors = count / Vector<T>::size;
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    if (const int i = v * warp_threads + lane_index(); i < whole_vectors) {
      reinterpret_cast<Vector<T>*>(out)[i] = slice[i];
    }
  }
  if (const int i = whole_vectors * Vector<T>::size + lane_index(); i < count) {
    out[i] = reinterpret_cast<const T*>(slice)[i];
  }
}

/// The total of all tiles before `tile`, read a window of 32 at a time, a tile for each lane.
template <class T, class Op>
__device__ T warp_look_back(const Mailbox<T>* mailboxes, int tile, Op op, T identity) {
  T prefix = identity;
  for (int other = tile - warp_threads + lane_index();; other -= warp_threads) {
    Report<T> report{other < 0 ? Known::prefix : Known::nothing, identity};
    while (__any_sync(all_lanes, report.known == Known::nothing)) {
      if (report.known == Known::nothing) {
        report = mailboxes[other].read();
      }
    }
    // The last prefix in the window already covers the lanes before it.
    const unsigned prefixes = __ballot_sync(all_lanes, report.known == Known::prefix);
    const bool covered = (prefixes >> lane_index()) > 1;
    const T window = warp_scan(covered ? identity : report.value, op);
    prefix = op(__shfl_sync(all_lanes, window, last_lane), prefix);
    if (prefixes != 0) {
      return prefix;
    }
  }
}

/// Replaces each warp's total by the total of all the input before that warp. A lone tile has no mailboxes.
template <class T, class Op>
__device__ void warp_link_tile(T* totals, Mailbox<T>* mailboxes, int tile, Op op, T identity) {
  const int lane = lane_index();
  const T scanned = warp_scan<block_warps>(lane < block_warps ? totals[lane] : identity, op);
  const bool has_tile_total = lane == block_warps - 1;

  T prefix = identity;
  if (mailboxes != nullptr) {
    await_previous_kernel();  // It empties the mailboxes.
    if (has_tile_total) {
      mailboxes[tile].post({Known::total, scanned});
    }
    prefix = warp_look_back(mailboxes, tile, op, identity);
    if (has_tile_total) {
      mailboxes[tile].post({Known::prefix, op(prefix, scanned)});
    }
  }

  const T earlier_warps = warp_shift(scanned, identity);
  if (lane < block_warps) {
    totals[lane] = op(prefix, earlier_warps);
  }
}

// ---- Block ----

template <class T>
__global__ void empty_mailboxes(Mailbox<T>* mailboxes, int tiles) {
  release_next_kernel();
  const int tile = static_cast<int>(blockIdx.x * block_threads + threadIdx.x);
  if (tile < tiles) {
    mailboxes[tile].post({Known::nothing, T{}});
  }
}

/// Like CUB, this relies on blocks starting in order: a tile waits only for ones already running.
template <class T, class Op>
__global__ void __launch_bounds__(block_threads)
    scan_tiles(const T* in, T* out, std::size_t n, Op op, T identity, Mailbox<T>* mailboxes) {
  __shared__ Vector<T> vectors[tile_vectors];
  __shared__ T warp_totals[block_warps];

  const int tile = static_cast<int>(blockIdx.x);
  const int warp = static_cast<int>(threadIdx.x / warp_threads);
  const std::size_t begin = (std::size_t{blockIdx.x} * block_warps + warp) * slice_items<T>;
  const int count = begin < n ? static_cast<int>(min(n - begin, std::size_t{slice_items<T>})) : 0;
  Vector<T>* const slice = vectors + warp * warp_threads * thread_vectors;
  Vector<T>* const run = slice + lane_index() * thread_vectors;

  const std::size_t ahead = begin + prefetch_bytes / sizeof(T);
  if (threadIdx.x == 0 && ahead + tile_items<T> <= n) {
    prefetch_tile(in + ahead);
  }
  warp_load(slice, in + begin, count, identity);

  const T scanned = warp_scan(thread_reduce(run, op, identity), op);
  if (lane_index() == last_lane) {
    warp_totals[warp] = scanned;
  }
  __syncthreads();
  if (warp == 0) {
    warp_link_tile(warp_totals, mailboxes, tile, op, identity);
  }
  __syncthreads();

  thread_scan(run, op, op(warp_totals[warp], warp_shift(scanned, identity)));
  warp_store(slice, out + begin, count);
}

// ---- Device ----

/// Launches a kernel that may overlap the one before it, up to its await_previous_kernel().
template <class... Parameters>
void launch_early(void (*kernel)(Parameters...), unsigned blocks, Parameters... arguments) {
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

}  // namespace look_back

/// Inclusive scan: out[i] = in[0] op ... op in[i].
template <class T, class Op>
void single_pass(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  using namespace look_back;
  if (n == 0) {
    return;
  }
  const auto tiles = static_cast<int>((n - 1) / tile_items<T> + 1);
  if (tiles == 1) {  // No other tile needs its total, which saves the launch that empties the mailboxes.
    scan_tiles<T, Op><<<1, block_threads>>>(in, out, n, op, identity, nullptr);
    return;
  }
  auto* const mailboxes = workspace.alloc<Mailbox<T>>(tiles);
  empty_mailboxes<<<(tiles - 1) / block_threads + 1, block_threads>>>(mailboxes, tiles);
  launch_early(scan_tiles<T, Op>, tiles, in, out, n, op, identity, mailboxes);
}

}  // namespace scan
