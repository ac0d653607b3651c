// task: applications/spmv
// expect: passed
// Each thread takes eight nonzeros, searches for the row of the first, and adds its part of each row to y.
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {

constexpr unsigned block_size = 128;
constexpr unsigned share = 8;

/// Returns the last row that begins at or before nonzero i.
__device__ inline std::size_t row_of(std::size_t i, const std::uint32_t* offsets, std::size_t m) {
  std::size_t low = 0;
  for (std::size_t high = m; high - low > 1;) {
    const std::size_t middle = (low + high) / 2;
    (offsets[middle] <= i ? low : high) = middle;
  }
  return low;
}

__global__ void multiply(const float* values, const std::uint32_t* columns, std::size_t n, const std::uint32_t* offsets,
                         std::size_t m, const float* x, float* y) {
  const std::size_t first = (blockIdx.x * std::size_t{block_size} + threadIdx.x) * share;
  if (first >= n) return;
  std::size_t row = row_of(first, offsets, m);
  float sum = 0;
  for (std::size_t i = first; i < min(first + share, n); ++i) {
    if (i == offsets[row + 1]) {
      atomicAdd(&y[row], sum);
      sum = 0;
      while (i == offsets[row + 1]) ++row;
    }
    sum += values[i] * x[columns[i]];
  }
  atomicAdd(&y[row], sum);
}

inline void spmv(const float* values, const std::uint32_t* columns, std::size_t n, const std::uint32_t* offsets,
                 std::size_t m, const float* x, std::size_t /*k*/, float* y, spanlab::Workspace& /*workspace*/) {
  cudaMemsetAsync(y, 0, m * sizeof(float));
  multiply<<<n / share / block_size + 1, block_size>>>(values, columns, n, offsets, m, x, y);
}

}  // namespace applications
