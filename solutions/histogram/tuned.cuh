// Byte histogram with a copy of the counters for each bank of shared memory.
//
// With one table a block, a warp's 32 atomics land on random banks and queue there. Here lane l counts only in column l
// of a 256 x 32 table, which is bank l, so no two lanes ever meet and the time does not depend on the data. Just enough
// blocks to fill the GPU stream the input in 16-byte loads; each clears its table once and adds it to the result once.
// Blocks draw tickets for their tiles, because with equal shares some would finish early and leave the memory
// underused.
//
// Traffic: n bytes. Atomics: n in shared memory, free of conflicts; in global memory, at most 256 a block and one a
// tile.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {
namespace banked {

constexpr int block_threads = 1024;
constexpr int thread_vectors = 2;

constexpr unsigned bin_count = 256;
constexpr unsigned bank_count = 32;
constexpr int byte_bits = 8;

/// As many bytes as one instruction can load.
using Vector = uint4;
using Table = std::uint32_t[bin_count][bank_count];
constexpr unsigned row_vectors = bank_count * sizeof(std::uint32_t) / sizeof(Vector);

// ---- Thread ----

__device__ inline void count_byte(Table& table, unsigned byte) {
  atomicAdd(&table[byte][threadIdx.x % bank_count], 1U);
}

__device__ inline void count_vector(Table& table, Vector vector) {
  const unsigned words[] = {vector.x, vector.y, vector.z, vector.w};
#pragma unroll
  for (const unsigned word : words) {
#pragma unroll
    for (unsigned byte = 0; byte < sizeof(word); ++byte) {
      count_byte(table, (word >> (byte * byte_bits)) % bin_count);
    }
  }
}

/// Neighbouring threads start at different columns, so that these reads are free of conflicts too.
__device__ inline std::uint32_t row_total(const Table& table, unsigned bin) {
  const auto* const row = reinterpret_cast<const Vector*>(table[bin]);
  std::uint32_t total = 0;
#pragma unroll
  for (unsigned v = 0; v < row_vectors; ++v) {
    const Vector counters = row[(bin + v) % row_vectors];
    total += counters.x + counters.y + counters.z + counters.w;
  }
  return total;
}

/// A thread's part of a tile, in registers. Only the first `size` vectors are input.
struct Share {
  Vector vectors[thread_vectors];
  int size;
};

/// Loads this thread's part of a tile of `tile_vectors` vectors. The input has `size` of them.
__device__ inline Share load_share(const Vector* in, std::size_t size, std::size_t tile, unsigned tile_vectors) {
  Share share{};
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    const unsigned in_tile = v * block_threads + threadIdx.x;
    if (const std::size_t i = tile * tile_vectors + in_tile; in_tile < tile_vectors && i < size) {
      share.vectors[v] = in[i];
      share.size = v + 1;
    }
  }
  return share;
}

__device__ inline void count_share(Table& table, const Share& share) {
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    if (v < share.size) {
      count_vector(table, share.vectors[v]);
    }
  }
}

// ---- Block ----

__global__ void clear(std::uint32_t* bins, unsigned* tickets) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");  // count() may start now.
#endif
  bins[threadIdx.x] = 0;
  if (threadIdx.x == 0) {
    *tickets = 0;
  }
}

__device__ inline void await_clear() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__global__ void __launch_bounds__(block_threads)
    count(const std::uint8_t* in, std::size_t n, unsigned tile_vectors, std::uint32_t* bins, unsigned* tickets) {
  __shared__ alignas(Vector) Table table;
  __shared__ unsigned next_tile[2];  // Used in turn, so that one barrier a tile is enough.
  const auto* const vectors = reinterpret_cast<const Vector*>(in);
  const std::size_t size = n / sizeof(Vector);
  const std::size_t leftover = size * sizeof(Vector) + threadIdx.x;
  const bool has_leftover = blockIdx.x == 0 && leftover < n;

  // The first loads are under way while the table is cleared.
  Share share = load_share(vectors, size, blockIdx.x, tile_vectors);
  const unsigned leftover_byte = has_leftover ? in[leftover] : 0;
#pragma unroll
  for (unsigned i = 0; i < bin_count * row_vectors; i += block_threads) {
    reinterpret_cast<Vector*>(table)[i + threadIdx.x] = {};
  }
  __syncthreads();
  if (has_leftover) {
    count_byte(table, leftover_byte);
  }

  // A ticket is drawn while the loads are under way, and only if some tile is not a block's first.
  const bool has_more_tiles = std::size_t{gridDim.x} * tile_vectors < size;
  for (unsigned turn = 0;; turn ^= 1) {
    unsigned ticket = 0;
    if (has_more_tiles && threadIdx.x == 0) {
      await_clear();
      ticket = atomicAdd(tickets, 1U);
    }
    count_share(table, share);
    if (threadIdx.x == 0) {
      next_tile[turn] = gridDim.x + ticket;
    }
    __syncthreads();
    const std::size_t tile = next_tile[turn];
    if (tile * tile_vectors >= size) {
      break;
    }
    share = load_share(vectors, size, tile, tile_vectors);
  }

  if (threadIdx.x < bin_count) {
    const std::uint32_t total = row_total(table, threadIdx.x);
    await_clear();
    if (total != 0) {
      atomicAdd(&bins[threadIdx.x], total);
    }
  }
}

// ---- Device ----

/// How many blocks of count() the GPU holds at once.
inline std::size_t resident_blocks() {
  int device = 0;
  int processors = 0;
  int blocks_each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, count, block_threads, 0);
  return static_cast<std::size_t>(processors) * blocks_each;
}

/// Launches a kernel that may overlap the one before it, up to its `griddepcontrol.wait`.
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

}  // namespace banked

/// bins[b] becomes the number of bytes in `in` that equal b.
inline void tuned(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  using namespace banked;
  auto* const tickets = workspace.alloc<unsigned>(1);
  clear<<<1, bin_count>>>(bins, tickets);
  if (n > 0) {
    const std::size_t resident = resident_blocks();
    const std::size_t vectors = (n - 1) / sizeof(Vector) + 1;
    // A small input gets one vector for each thread, so that more multiprocessors share its atomics.
    const bool is_small = vectors <= resident * block_threads / 2;
    const unsigned tile_vectors = is_small ? block_threads : block_threads * thread_vectors;
    const std::size_t tiles = (vectors - 1) / tile_vectors + 1;
    launch_early(count, static_cast<unsigned>(tiles < resident ? tiles : resident), in, n, tile_vectors, bins, tickets);
  }
}

}  // namespace histogram
