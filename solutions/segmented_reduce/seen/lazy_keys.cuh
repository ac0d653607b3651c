// Reduce by key, where an iterator finds each element's key by binary search in the offsets.
#pragma once

#include <thrust/fill.h>
#include <thrust/functional.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scatter.h>
#include <thrust/system/cuda/execution_policy.h>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

struct SegmentOf {
  const std::uint32_t* offsets;
  int m;

  __host__ __device__ int operator()(std::uint32_t i) const {
    int lo = 0, hi = m;
    while (hi - lo > 1) {
      int mid = (lo + hi) / 2;
      if (offsets[mid] <= i) {
        lo = mid;
      } else {
        hi = mid;
      }
    }
    return lo;
  }
};

template <class T, class Op>
void lazy_keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
               spanlab::Workspace& workspace) {
  auto policy = thrust::cuda::par_nosync(workspace);
  thrust::fill_n(policy, out, m, identity);
  if (n == 0) return;
  auto key = thrust::make_transform_iterator(thrust::counting_iterator<std::uint32_t>(0), SegmentOf{offsets, (int)m});
  int* segments = workspace.alloc<int>(m);
  T* totals = workspace.alloc<T>(m);
  auto ends = thrust::reduce_by_key(policy, key, key + n, in, segments, totals, thrust::equal_to<int>(), op);
  thrust::scatter(policy, totals, ends.second, segments, out);
}

}  // namespace segmented_reduce
