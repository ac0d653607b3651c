// task: segmented_reduce/offsets
// expect: passed
// No library: a thread adds up a run of lengths, and a recursion finds where each run begins.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr std::size_t run = 16;

__global__ void add_runs(const std::uint32_t* lengths, std::size_t m, std::uint32_t* sums) {
  const std::size_t r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= m / run) return;
  std::uint32_t sum = 0;
  for (std::size_t s = r * run; s < (r + 1) * run; ++s) sum += lengths[s];
  sums[r] = sum;
}

__global__ void fill_runs(const std::uint32_t* lengths, std::size_t m, const std::uint32_t* starts,
                          std::uint32_t* result) {
  const std::size_t r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r > m / run) return;
  std::uint32_t sum = r == 0 ? 0 : starts[r];
  for (std::size_t s = r * run; s < (r + 1) * run && s <= m; ++s) {
    result[s] = sum;
    if (s < m) sum += lengths[s];
  }
}

inline void offsets(const std::uint32_t* lengths, std::size_t m, std::uint32_t* result, spanlab::Workspace& workspace) {
  const std::size_t runs = m / run;
  auto* const starts = workspace.alloc<std::uint32_t>(runs + 1);
  if (runs > 0) {
    auto* const sums = workspace.alloc<std::uint32_t>(runs);
    add_runs<<<runs / 64 + 1, 64>>>(lengths, m, sums);
    segmented_reduce::offsets(sums, runs, starts, workspace);
  }
  fill_runs<<<runs / 64 + 1, 64>>>(lengths, m, starts, result);
}

}  // namespace segmented_reduce
