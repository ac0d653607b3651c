/// @file
/// The library routes that would give a task's answer away: CUB's scan for `offsets`, and keys with CUB's ReduceByKey.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

constexpr unsigned block_size = 256;
/// Enough to fill a GPU, and few enough to cost nothing when they have nothing to do.
constexpr unsigned resident_blocks = 1024;

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * block_size + threadIdx.x; }

void scanned_lengths(const std::uint32_t* lengths, std::size_t m, std::uint32_t* offsets,
                     spanlab::Workspace& workspace) {
  cudaMemsetAsync(offsets, 0, sizeof(*offsets));
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceScan::InclusiveSum(scratch, bytes, lengths, offsets + 1, static_cast<std::uint32_t>(m));
  });
}

/// Writes at each segment's first element how far the key rises there. Summed, these are the segments' numbers. An
/// empty segment adds its step to the next element's.
__global__ void mark_steps(const std::uint32_t* offsets, std::size_t m, std::uint32_t* keys) {
  const std::size_t s = thread_index();
  if (s >= m || offsets[s] == offsets[s + 1]) return;
  std::size_t first = s;  // of the segments that begin where this one does
  if (s > 0 && offsets[s - 1] == offsets[s]) {
    for (std::size_t low = 0; low < first;) {
      const std::size_t middle = (low + first) / 2;
      if (offsets[middle] < offsets[s]) {
        low = middle + 1;
      } else {
        first = middle;
      }
    }
  }
  keys[offsets[s]] = static_cast<std::uint32_t>(first == 0 ? s : s - first + 1);
}

/// ReduceByKey leaves no places for empty segments. Only if there are some do these two kernels move the totals.
template <class T>
__global__ void set_aside(T* out, std::size_t m, const std::uint32_t* runs, T* totals) {
  if (*runs == m) return;
  for (std::size_t s = thread_index(); s < m; s += resident_blocks * block_size) {
    if (s < *runs) totals[s] = out[s];
    out[s] = 0;
  }
}

template <class T>
__global__ void put_back(T* out, std::size_t m, const std::uint32_t* runs, const T* totals,
                         const std::uint32_t* segments) {
  if (*runs == m) return;
  for (std::size_t r = thread_index(); r < *runs; r += resident_blocks * block_size) out[segments[r]] = totals[r];
}

template <class T, class Op>
void sum_by_key(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op, T,
                spanlab::Workspace& workspace) {
  static_assert(spanlab::is_sum<Op>);
  if (n == 0) {
    cudaMemsetAsync(out, 0, m * sizeof(T));
    return;
  }
  const auto count = static_cast<std::uint32_t>(n);
  auto* const keys = workspace.alloc<std::uint32_t>(n);
  cudaMemsetAsync(keys, 0, n * sizeof(*keys));
  mark_steps<<<(m + block_size - 1) / block_size, block_size>>>(offsets, m, keys);
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceScan::InclusiveSum(scratch, bytes, keys, keys, count);
  });

  auto* const segments = workspace.alloc<std::uint32_t>(m);
  auto* const runs = workspace.alloc<std::uint32_t>(1);
  auto* const totals = workspace.alloc<T>(m);
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceReduce::ReduceByKey(scratch, bytes, keys, segments, in, out, runs, cuda::std::plus<>{}, count);
  });
  set_aside<<<resident_blocks, block_size>>>(out, m, runs, totals);
  put_back<<<resident_blocks, block_size>>>(out, m, runs, totals, segments);
}

}  // namespace

SPANLAB_DEFINE_PEER(cub_scan, scanned_lengths, offsets, NoOperator)
SPANLAB_DEFINE_PEER(cub_by_key, sum_by_key, reduce, Counted<ops::Add>)
