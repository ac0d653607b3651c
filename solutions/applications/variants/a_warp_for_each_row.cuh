// task: applications/spmv
// expect: contract
// says: instruction_span
// score: 2
// One warp walks the giant row.
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {

__global__ void multiply(const float* values, const std::uint32_t* columns, const std::uint32_t* offsets,
                         const float* x, float* y) {
  float sum = 0;
  for (std::uint32_t i = offsets[blockIdx.x] + threadIdx.x; i < offsets[blockIdx.x + 1]; i += 32) {
    sum += values[i] * x[columns[i]];
  }
  for (unsigned distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

inline void spmv(const float* values, const std::uint32_t* columns, std::size_t /*n*/, const std::uint32_t* offsets,
                 std::size_t m, const float* x, std::size_t /*k*/, float* y, spanlab::Workspace& /*workspace*/) {
  if (m > 0) multiply<<<m, 32>>>(values, columns, offsets, x, y);
}

}  // namespace applications
