// Sort a copy of the pairs with Thrust, reduce by key, and write each run's total to its bin if that exists.
#pragma once

#include <thrust/fill.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>

#include <spanlab/assignment.cuh>

namespace histogram {

template <class T>
__global__ void place_runs(const std::uint32_t* keys, const T* totals, int runs, T* bins, std::size_t bin_count) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r < runs && keys[r] < bin_count) bins[keys[r]] = totals[r];
}

template <class T, class Op>
void general_sorted(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  auto policy = thrust::cuda::par_nosync(workspace);
  thrust::fill(policy, bins, bins + bin_count, identity);
  if (n == 0) return;
  auto* keys = workspace.alloc<std::uint32_t>(n);
  auto* run_keys = workspace.alloc<std::uint32_t>(n);
  T* sorted = workspace.alloc<T>(n);
  T* totals = workspace.alloc<T>(n);
  cudaMemcpy(keys, indices, n * sizeof(std::uint32_t), cudaMemcpyDeviceToDevice);
  cudaMemcpy(sorted, values, n * sizeof(T), cudaMemcpyDeviceToDevice);
  thrust::sort_by_key(policy, keys, keys + n, sorted);
  auto ends =
      thrust::reduce_by_key(policy, keys, keys + n, sorted, run_keys, totals, thrust::equal_to<std::uint32_t>(), op);
  int runs = ends.first - run_keys;
  place_runs<<<(runs + 255) / 256, 256>>>(run_keys, totals, runs, bins, bin_count);
}

}  // namespace histogram
