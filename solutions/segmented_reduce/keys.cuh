// A key for every element, then reduce_by_key. Each segment writes its number at its first element, and a running
// maximum spreads it over the rest. The load is even whatever the lengths, but the keys cross memory four times.
#pragma once

#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cuda/std/functional>
#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned block_size = 256;

inline unsigned blocks_for(std::size_t count) { return static_cast<unsigned>((count + block_size - 1) / block_size); }

struct Larger {
  __host__ __device__ std::uint32_t operator()(std::uint32_t a, std::uint32_t b) const { return a < b ? b : a; }
};

/// An empty segment has no element to mark, and reduce_by_key will never hear of it: it gets its result here.
template <class T>
__global__ void mark_heads(const std::uint32_t* offsets, std::size_t m, std::uint32_t* keys, T* out, T identity) {
  const std::size_t segment = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (segment >= m) return;
  if (offsets[segment] == offsets[segment + 1]) {
    out[segment] = identity;
  } else {
    keys[offsets[segment]] = static_cast<std::uint32_t>(segment);
  }
}

template <class T>
__global__ void place_totals(const std::uint32_t* segments, const T* totals, std::size_t runs, T* out) {
  const std::size_t run = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (run < runs) out[segments[run]] = totals[run];
}

template <class T, class Op>
void keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
          spanlab::Workspace& workspace) {
  if (m == 0) return;
  auto* const key_of = workspace.alloc<std::uint32_t>(n);
  cudaMemsetAsync(key_of, 0, n * sizeof(std::uint32_t));
  mark_heads<<<blocks_for(m), block_size>>>(offsets, m, key_of, out, identity);
  if (n == 0) return;
  const auto policy = thrust::cuda::par_nosync(workspace);
  thrust::inclusive_scan(policy, key_of, key_of + n, key_of, Larger{});

  auto* const segments = workspace.alloc<std::uint32_t>(m);
  T* const totals = workspace.alloc<T>(m);
  const auto ends =
      thrust::reduce_by_key(policy, key_of, key_of + n, in, segments, totals, cuda::std::equal_to<>{}, op);
  const std::size_t runs = ends.first - segments;
  place_totals<<<blocks_for(runs), block_size>>>(segments, totals, runs, out);
}

}  // namespace segmented_reduce
