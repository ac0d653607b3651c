// reduce_by_key over keys that are never stored. A transform iterator turns each element's index into its segment by a
// binary search of the offsets. That trades the keys' traffic for log m loads an element, which mostly hit the cache.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cuda/std/functional>
#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned block_size = 256;

/// The last segment that begins at or before an element. Any others that begin at the same place are empty.
struct SegmentOf {
  const std::uint32_t* offsets;
  std::uint32_t m;

  __host__ __device__ std::uint32_t operator()(std::uint32_t element) const {
    std::uint32_t low = 0;  // offsets[low] <= element < offsets[high]
    std::uint32_t high = m;
    while (high - low > 1) {
      const std::uint32_t middle = low + (high - low) / 2;
      (offsets[middle] <= element ? low : high) = middle;
    }
    return low;
  }
};

/// reduce_by_key gives a total for each run of keys, so none for an empty segment. Thread i places total i, and fills
/// in segment i if that is empty.
template <class T>
__global__ void place_totals(const std::uint32_t* segments, const T* totals, std::size_t runs,
                             const std::uint32_t* offsets, std::size_t m, T* out, T identity) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < runs) out[segments[i]] = totals[i];
  if (i < m && offsets[i] == offsets[i + 1]) out[i] = identity;
}

template <class T, class Op>
void lazy_keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
               spanlab::Workspace& workspace) {
  if (m == 0) return;
  const auto key_of = thrust::make_transform_iterator(thrust::counting_iterator<std::uint32_t>(0),
                                                      SegmentOf{offsets, static_cast<std::uint32_t>(m)});
  auto* const segments = workspace.alloc<std::uint32_t>(m);
  T* const totals = workspace.alloc<T>(m);
  const auto ends = thrust::reduce_by_key(thrust::cuda::par_nosync(workspace), key_of, key_of + n, in, segments, totals,
                                          cuda::std::equal_to<>{}, op);
  const std::size_t runs = ends.first - segments;
  place_totals<<<(m + block_size - 1) / block_size, block_size>>>(segments, totals, runs, offsets, m, out, identity);
}

}  // namespace segmented_reduce
