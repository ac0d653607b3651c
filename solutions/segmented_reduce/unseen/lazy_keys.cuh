// A transform iterator finds each element's segment by binary search, and CUB reduces by those keys.
// The number of runs stays on the device, where a kernel puts each total in its place.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_reduce.cuh>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

struct SegmentOf {
  const std::uint32_t* offsets;
  int m;

  // The last segment that begins at or before element i.
  __host__ __device__ int operator()(std::uint32_t i) const {
    int lo = 0, hi = m;
    while (hi - lo > 1) {
      const int mid = lo + (hi - lo) / 2;
      if (offsets[mid] <= i) {
        lo = mid;
      } else {
        hi = mid;
      }
    }
    return lo;
  }
};

template <class T>
__global__ void fill_output(T* out, int m, T identity) {
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s < m) out[s] = identity;
}

template <class T>
__global__ void place_totals(const int* segments, const T* totals, const int* runs, T* out) {
  const int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r < *runs) out[segments[r]] = totals[r];
}

template <class T, class Op>
void lazy_keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
               spanlab::Workspace& workspace) {
  if (m == 0) return;
  const int blocks = (m + 127) / 128;
  fill_output<<<blocks, 128>>>(out, m, identity);
  if (n == 0) return;

  auto key = thrust::make_transform_iterator(thrust::counting_iterator<std::uint32_t>(0), SegmentOf{offsets, int(m)});
  int* segments = workspace.alloc<int>(m);
  T* totals = workspace.alloc<T>(m);
  int* runs = workspace.alloc<int>(1);
  std::size_t bytes = 0;
  cub::DeviceReduce::ReduceByKey(nullptr, bytes, key, segments, in, totals, runs, op, int(n));
  cub::DeviceReduce::ReduceByKey(workspace.alloc<char>(bytes), bytes, key, segments, in, totals, runs, op, int(n));
  place_totals<<<blocks, 128>>>(segments, totals, runs, out);
}

}  // namespace segmented_reduce
