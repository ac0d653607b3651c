// Stream compaction in one pass.
//
// An element's place in the output is the number of kept elements before it, which is an exclusive scan of flags. The
// flags are never stored. A warp scans 32 of them with one ballot, and packs the kept elements into shared memory. The
// block then learns by decoupled look-back how many the earlier tiles kept, and each warp copies its elements out.
//
// Work: O(n). Traffic: each element is read once, and written once if it is kept.
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {
namespace packing {

constexpr unsigned block_threads = 512;
constexpr unsigned thread_items = 16;
/// A tile waits for all earlier ones to load. So each block asks L2 for the input this far ahead of its own.
constexpr unsigned prefetch_bytes = 2 << 20;

constexpr unsigned sector_bytes = 32;
constexpr unsigned warp_threads = 32;
constexpr unsigned all_lanes = 0xffffffffU;
constexpr unsigned block_warps = block_threads / warp_threads;
/// A warp's part of a tile is its slice.
constexpr unsigned slice_items = warp_threads * thread_items;
constexpr unsigned tile_items = block_warps * slice_items;

// ---- What a tile tells the later ones ----

/// How many elements a tile has kept, alone or with all the tiles before it. The number and its kind share a word, so
/// no fence is needed. Each word has a sector to itself, since L2 serves the users of one sector in turn.
class alignas(sector_bytes) Status {
 public:
  enum Kind : std::uint32_t { nothing, alone, with_earlier };

  struct Report {
    Kind kind;
    unsigned kept;
  };

  __device__ void post(Report report) {
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(&word_), "r"(report.kept << kind_bits | report.kind) : "memory");
  }

  __device__ Report read() const {
    std::uint32_t word = 0;
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(word) : "l"(&word_) : "memory");
    return {static_cast<Kind>(word % (1U << kind_bits)), word >> kind_bits};
  }

 private:
  /// That leaves 30 bits. Only the last tile can reach 2^30, and no tile reads its status.
  static constexpr unsigned kind_bits = 2;
  std::uint32_t word_;
};

// ---- Warp ----

__device__ inline unsigned lane_index() { return threadIdx.x % warp_threads; }

/// Returns the sum of all lanes, in each of them.
__device__ inline unsigned warp_sum(unsigned x) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, x);
#else
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    x += __shfl_xor_sync(all_lanes, x, distance);
  }
  return x;
#endif
}

/// Packs the kept ones of the first `size` elements into `packed`, in order, and returns their number.
template <bool IsFull, class Keep>
__device__ unsigned warp_pack(const std::uint32_t* in, unsigned size, Keep keep, std::uint32_t* packed) {
  const unsigned lane = lane_index();
  std::uint32_t items[thread_items];
#pragma unroll
  for (unsigned row = 0; row < thread_items; ++row) {
    items[row] = IsFull || row * warp_threads + lane < size ? (in + lane)[row * warp_threads] : 0;
  }
  unsigned kept = 0;
#pragma unroll
  for (unsigned row = 0; row < thread_items; ++row) {
    const bool is_kept = (IsFull || row * warp_threads + lane < size) && keep(items[row]);
    const unsigned keepers = __ballot_sync(all_lanes, is_kept);
    if (is_kept) {
      packed[kept + __popc(keepers & ((1U << lane) - 1))] = items[row];
    }
    kept += __popc(keepers);
  }
  return kept;
}

/// Copies `kept` elements to out[first] and on. Each store of the warp stays inside one line of 128 bytes.
__device__ inline void warp_store(const std::uint32_t* packed, unsigned kept, std::uint32_t* out, unsigned first) {
  const auto end = static_cast<int>(kept);
#pragma unroll 4
  for (int i = static_cast<int>(lane_index() - first % warp_threads); i < end; i += warp_threads) {
    if (i >= 0) {
      out[first + i] = packed[i];
    }
  }
}

/// Posts what this tile has kept, and returns what all earlier tiles have. Lane 0 reads the nearest of 32 tiles.
__device__ inline unsigned warp_look_back(Status* statuses, int tile, unsigned kept) {
  const unsigned lane = lane_index();
  if (lane == 0) {
    statuses[tile].post({Status::alone, kept});
  }
  unsigned earlier = 0;
  unsigned finished = 0;
  for (int other = tile - 1 - static_cast<int>(lane); finished == 0; other -= warp_threads) {
    Status::Report report{other < 0 ? Status::with_earlier : Status::nothing, 0};
    while (__any_sync(all_lanes, report.kind == Status::nothing)) {
      if (report.kind == Status::nothing) {
        report = statuses[other].read();
      }
    }
    finished = __ballot_sync(all_lanes, report.kind == Status::with_earlier);
    const bool is_covered = (finished & ((1U << lane) - 1)) != 0;  // by the report of a nearer tile
    earlier += warp_sum(is_covered ? 0 : report.kept);
  }
  if (lane == 0) {
    statuses[tile].post({Status::with_earlier, earlier + kept});
  }
  return earlier;
}

// ---- Block ----

__device__ inline void prefetch_tile([[maybe_unused]] const std::uint32_t* tile) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(tile), "n"(tile_items * sizeof(*tile)));
#endif
}

/// Like CUB, this relies on blocks starting in order. A lone tile has no statuses.
template <class Keep>
__global__ void __launch_bounds__(block_threads)
    compact_tiles(const std::uint32_t* in, unsigned n, Keep keep, std::uint32_t* out, std::uint32_t* count,
                  Status* statuses) {
  __shared__ std::uint32_t packed[block_warps][slice_items];
  __shared__ unsigned kept_by_warp[block_warps];
  __shared__ unsigned kept_earlier;
  const unsigned warp = threadIdx.x / warp_threads;
  const unsigned lane = lane_index();

  const unsigned begin = min(n, blockIdx.x * tile_items + warp * slice_items);
  if (const unsigned ahead = begin + prefetch_bytes / sizeof(*in); threadIdx.x == 0 && ahead + tile_items <= n) {
    prefetch_tile(in + ahead);
  }
  const unsigned kept = n - begin >= slice_items ? warp_pack<true>(in + begin, slice_items, keep, packed[warp])
                                                 : warp_pack<false>(in + begin, n - begin, keep, packed[warp]);
  if (lane == 0) {
    kept_by_warp[warp] = kept;
  }
  __syncthreads();

  if (warp == 0) {
    const unsigned in_tile = warp_sum(lane < block_warps ? kept_by_warp[lane] : 0);
    const unsigned earlier = statuses == nullptr ? 0 : warp_look_back(statuses, static_cast<int>(blockIdx.x), in_tile);
    if (lane == 0) {
      kept_earlier = earlier;
      if (blockIdx.x == gridDim.x - 1) {
        *count = earlier + in_tile;
      }
    }
  }
  const unsigned in_earlier_warps = warp_sum(lane < warp ? kept_by_warp[lane] : 0);
  __syncthreads();
  warp_store(packed[warp], kept, out, kept_earlier + in_earlier_warps);
}

}  // namespace packing

/// Copies the elements for which `keep` is true to the front of `out`, in order, and writes their number to `count`.
template <class Keep>
void compact(const std::uint32_t* in, std::size_t n, Keep keep, std::uint32_t* out, std::uint32_t* count,
             spanlab::Workspace& workspace) {
  using namespace packing;
  const auto size = static_cast<unsigned>(n);
  const unsigned tiles = n == 0 ? 1 : (size - 1) / tile_items + 1;  // an empty input needs its count too
  Status* statuses = nullptr;
  if (tiles > 1) {
    statuses = workspace.alloc<Status>(tiles);
    cudaMemsetAsync(statuses, 0, tiles * sizeof(Status));
  }
  compact_tiles<<<tiles, block_threads>>>(in, size, keep, out, count, statuses);
}

}  // namespace applications
