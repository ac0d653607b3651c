// Logical OR at the speed of memory.
//
// The answer is one bit, so the only real cost is reading the input. Each thread keeps two 16-byte loads in flight and
// ORs them as words, four bools at a time. A block votes once, and writes only if it saw a true.
//
// Traffic: n bytes. Global writes: at most one a block. The time does not depend on the data.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {
namespace streamed {

constexpr int block_threads = 256;
constexpr int thread_vectors = 2;
constexpr int tile_vectors = block_threads * thread_vectors;

/// As many bools as one instruction can load.
using Vector = uint4;

/// Whether this thread's share of the block's tile holds a true.
__device__ inline bool thread_any(const Vector* vectors, std::size_t count) {
  const std::size_t first = std::size_t{blockIdx.x} * tile_vectors + threadIdx.x;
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

__global__ void __launch_bounds__(block_threads) search_tiles(const bool* in, std::size_t n, int* any) {
  const std::size_t vectors = n / sizeof(Vector);
  bool found = thread_any(reinterpret_cast<const Vector*>(in), vectors);
  if (const std::size_t leftover = vectors * sizeof(Vector) + threadIdx.x; blockIdx.x == 0 && leftover < n) {
    found |= in[leftover];
  }
  found = __syncthreads_or(static_cast<int>(found)) != 0;
  await_clear();
  if (found && threadIdx.x == 0) {
    atomicOr(any, 1);
  }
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

}  // namespace streamed

/// *any becomes 1 if some in[i] is true, else 0.
inline void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  using namespace streamed;
  clear<<<1, 1>>>(any);
  if (n > 0) {
    const auto tiles = static_cast<unsigned>((n - 1) / (tile_vectors * sizeof(Vector)) + 1);
    launch_early(search_tiles, tiles, in, n, any);
  }
}

}  // namespace logical_or
