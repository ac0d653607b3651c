// Thrust sorts a copy of the pairs and reduces each run of equal indices. Each bin then searches the runs for its own.
#pragma once

#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>

#include <spanlab/assignment.cuh>

namespace histogram {

template <class T>
__global__ void gather_bins(const std::uint32_t* run_keys, const T* run_totals, int runs, T* bins,
                            std::size_t bin_count, T identity) {
  const std::uint32_t b = blockIdx.x * blockDim.x + threadIdx.x;
  if (b >= bin_count) return;
  int lo = 0, hi = runs;
  while (lo < hi) {
    const int mid = (lo + hi) / 2;
    if (run_keys[mid] < b) {
      lo = mid + 1;
    } else {
      hi = mid;
    }
  }
  bins[b] = lo < runs && run_keys[lo] == b ? run_totals[lo] : identity;
}

template <class T, class Op>
void general_sorted(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  auto* run_keys = workspace.alloc<std::uint32_t>(n);
  T* run_totals = workspace.alloc<T>(n);
  int runs = 0;
  if (n > 0) {
    auto* keys = workspace.alloc<std::uint32_t>(n);
    T* sorted = workspace.alloc<T>(n);
    cudaMemcpy(keys, indices, n * sizeof(std::uint32_t), cudaMemcpyDeviceToDevice);
    cudaMemcpy(sorted, values, n * sizeof(T), cudaMemcpyDeviceToDevice);

    auto policy = thrust::cuda::par_nosync(workspace);
    thrust::sort_by_key(policy, keys, keys + n, sorted);
    auto ends = thrust::reduce_by_key(policy, keys, keys + n, sorted, run_keys, run_totals,
                                      thrust::equal_to<std::uint32_t>(), op);
    runs = ends.first - run_keys;
  }
  gather_bins<<<(bin_count + 255) / 256, 256>>>(run_keys, run_totals, runs, bins, bin_count, identity);
}

}  // namespace histogram
