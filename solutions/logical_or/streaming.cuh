// Logical OR at the speed of memory.
//
// The answer is one bit, so the only real cost is reading the input, and one true settles it. A grid that stays
// resident sweeps the input from the front, a tile for each block in each round. A thread keeps several 16-byte loads
// in flight and ORs them as words, four bools at a time. After each tile the block votes, and it stops if it has found
// a true or another block has.
//
// Traffic: n bytes if all are false. Otherwise it stops a few rounds past the first true, so its time depends on where
// that is. Global writes: at most one a block.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {
namespace streamed {

constexpr int block_threads = 512;
constexpr int thread_vectors = 4;
/// This many blocks on each multiprocessor keep the memory busy. More would only read further past a true.
constexpr int multiprocessor_blocks = 2;
constexpr int tile_vectors = block_threads * thread_vectors;

/// As many bools as one instruction can load.
using Vector = uint4;

/// Whether this thread's share of a tile holds a true.
__device__ inline bool thread_any(const Vector* vectors, std::size_t count, std::size_t tile) {
  const std::size_t first = tile * tile_vectors + threadIdx.x;
  Vector loaded[thread_vectors];
#pragma unroll
  for (int v = 0; v < thread_vectors; ++v) {
    const std::size_t i = first + v * block_threads;
    loaded[v] = i < count ? vectors[i] : Vector{};
  }
  unsigned bits = 0;
  for (const Vector& vector : loaded) {
    bits |= vector.x | vector.y | vector.z | vector.w;
  }
  return bits != 0;
}

/// The same for the block's first tile. Block 0 also takes the bools after the last whole vector.
__device__ inline bool thread_any_in_first_tile(const bool* in, std::size_t n) {
  const std::size_t count = n / sizeof(Vector);
  const std::size_t leftover = count * sizeof(Vector) + threadIdx.x;
  const bool is_leftover_true = blockIdx.x == 0 && leftover < n && in[leftover];
  return thread_any(reinterpret_cast<const Vector*>(in), count, blockIdx.x) || is_leftover_true;
}

/// A lone block knows the whole answer, so no launch has to clear it first.
__global__ void __launch_bounds__(block_threads) search_one_tile(const bool* in, std::size_t n, int* any) {
  const bool found = __syncthreads_or(static_cast<int>(thread_any_in_first_tile(in, n))) != 0;
  if (threadIdx.x == 0) {
    *any = found ? 1 : 0;
  }
}

__global__ void clear(int* any) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");  // The search may start now.
#endif
  *any = 0;
}

__device__ inline void await_clear() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// `any` is volatile because blocks read it while others write it.
__global__ void __launch_bounds__(block_threads) search_tiles(const bool* in, std::size_t n, volatile int* any) {
  const std::size_t count = n / sizeof(Vector);
  bool found = thread_any_in_first_tile(in, n);
  await_clear();
  for (std::size_t tile = blockIdx.x + gridDim.x; __syncthreads_or(static_cast<int>(found)) == 0; tile += gridDim.x) {
    if (tile * tile_vectors >= count) {
      return;
    }
    // One thread asks for the whole block, since reads of one address queue too. Its question travels with the loads.
    const int answer = threadIdx.x == 0 ? *any : 0;
    found = thread_any(reinterpret_cast<const Vector*>(in), count, tile) || answer != 0;
  }
  if (threadIdx.x == 0) {
    *any = 1;
  }
}

/// How many blocks sweep the input.
inline std::size_t resident_blocks() {
  int device = 0;
  int multiprocessors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  return static_cast<std::size_t>(multiprocessors) * multiprocessor_blocks;
}

/// Launches a kernel that may overlap the one before it, up to its `griddepcontrol.wait`.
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

}  // namespace streamed

/// *any becomes 1 if some in[i] is true, else 0.
inline void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  using namespace streamed;
  constexpr std::size_t tile_bytes = tile_vectors * sizeof(Vector);
  if (n <= tile_bytes) {
    search_one_tile<<<1, block_threads>>>(in, n, any);
    return;
  }
  const std::size_t tiles = (n - 1) / tile_bytes + 1;
  const std::size_t resident = resident_blocks();
  clear<<<1, 1>>>(any);
  launch_early(search_tiles, static_cast<unsigned>(tiles < resident ? tiles : resident), in, n, any);
}

}  // namespace logical_or
