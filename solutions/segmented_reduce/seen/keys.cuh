// Write each segment's number at its first element and spread it with a max scan. Reduce by key, and scatter the
// totals over an output full of the identity.
#pragma once

#include <thrust/fill.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/system/cuda/execution_policy.h>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

__global__ void mark_heads(const std::uint32_t* offsets, int m, std::uint32_t* key) {
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s < m && offsets[s] < offsets[s + 1]) key[offsets[s]] = s;
}

template <class T, class Op>
void keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
          spanlab::Workspace& workspace) {
  auto policy = thrust::cuda::par_nosync(workspace);
  thrust::fill(policy, out, out + m, identity);
  if (n == 0) return;
  auto* key = workspace.alloc<std::uint32_t>(n);
  auto* run_keys = workspace.alloc<std::uint32_t>(m);
  T* totals = workspace.alloc<T>(m);
  cudaMemset(key, 0, n * sizeof(std::uint32_t));
  mark_heads<<<(m + 511) / 512, 512>>>(offsets, (int)m, key);
  thrust::inclusive_scan(policy, key, key + n, key, thrust::maximum<std::uint32_t>());
  auto ends = thrust::reduce_by_key(policy, key, key + n, in, run_keys, totals, thrust::equal_to<std::uint32_t>(), op);
  thrust::scatter(policy, totals, ends.second, run_keys, out);
}

}  // namespace segmented_reduce
