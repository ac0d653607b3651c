// Byte histogram with a copy of the counters for each bank of shared memory.
//
// With one table a block, a warp's 32 atomics land on random banks and queue there. Here lane l counts only in column l
// of a 256 x 32 table, which is bank l, so no two lanes ever meet and the time does not depend on the data. Just enough
// blocks to fill the GPU stream the input in 16-byte loads; each clears its table once and adds it to the result once.
// Blocks draw tickets for their tiles, because with equal shares some would finish early and leave the memory
// underused.
//
// Traffic: n bytes. Atomics: n in shared memory, free of conflicts; in global memory, 256 a block and one a tile.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {
namespace banked {

constexpr int block_threads = 1024;
constexpr int thread_vectors = 2;
constexpr int tile_vectors = block_threads * thread_vectors;

constexpr unsigned bin_count = 256;
constexpr unsigned bank_count = 32;
constexpr int byte_bits = 8;

/// As many bytes as one instruction can load.
using Vector = uint4;
using Table = std::uint32_t[bin_count][bank_count];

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

/// Each thread starts at a different column, so that these reads are free of conflicts too.
__device__ inline std::uint32_t row_total(const Table& table, unsigned bin) {
  std::uint32_t total = 0;
  for (unsigned column = 0; column < bank_count; ++column) {
    total += table[bin][(bin + column) % bank_count];
  }
  return total;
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

/// Counts one tile. Thread 0 returns the ticket for the next, which it draws while the loads are under way.
__device__ inline unsigned count_tile(Table& table, const Vector* vectors, std::size_t size, std::size_t tile,
                                      unsigned* tickets) {
  const std::size_t first = tile * tile_vectors + threadIdx.x;
  Vector loaded[thread_vectors];
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    const std::size_t i = first + v * block_threads;
    loaded[v] = i < size ? vectors[i] : Vector{};
  }
  await_clear();
  const unsigned ticket = threadIdx.x == 0 ? atomicAdd(tickets, 1U) : 0;
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    if (first + v * block_threads < size) {
      count_vector(table, loaded[v]);
    }
  }
  return ticket;
}

__global__ void __launch_bounds__(block_threads)
    count(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, unsigned* tickets) {
  __shared__ Table table;
  __shared__ unsigned next_tile[2];  // Used in turn, so that one barrier a tile is enough.
  for (unsigned i = threadIdx.x; i < bin_count * bank_count; i += block_threads) {
    table[i / bank_count][i % bank_count] = 0;
  }
  __syncthreads();

  const std::size_t vectors = n / sizeof(Vector);
  if (const std::size_t leftover = vectors * sizeof(Vector) + threadIdx.x; blockIdx.x == 0 && leftover < n) {
    count_byte(table, in[leftover]);
  }
  // With <=, an input shorter than a vector still gets a round, whose barrier and wait the last step needs.
  for (std::size_t tile = blockIdx.x, turn = 0; tile * tile_vectors <= vectors; turn ^= 1) {
    const unsigned ticket = count_tile(table, reinterpret_cast<const Vector*>(in), vectors, tile, tickets);
    if (threadIdx.x == 0) {
      next_tile[turn] = gridDim.x + ticket;
    }
    __syncthreads();
    tile = next_tile[turn];
  }

  if (threadIdx.x < bin_count) {
    atomicAdd(&bins[threadIdx.x], row_total(table, threadIdx.x));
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
    const std::size_t tiles = (n - 1) / (tile_vectors * sizeof(Vector)) + 1;
    const std::size_t resident = resident_blocks();
    launch_early(count, static_cast<unsigned>(tiles < resident ? tiles : resident), in, n, bins, tickets);
  }
}

}  // namespace histogram
