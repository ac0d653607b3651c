/// @file
/// A warp for each row, which would give away segmented_reduce/warp_per_segment.
#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

constexpr unsigned warp_threads = 32;
constexpr unsigned block_warps = 8;

__global__ void multiply_rows(const float* __restrict__ values, const std::uint32_t* __restrict__ columns,
                              const std::uint32_t* __restrict__ offsets, std::size_t m, const float* __restrict__ x,
                              float* y) {
  const std::size_t row = std::size_t{blockIdx.x} * block_warps + threadIdx.y;
  if (row >= m) return;
  float sum = 0;
  const std::uint32_t end = offsets[row + 1];
  for (std::uint32_t i = offsets[row] + threadIdx.x; i < end; i += warp_threads) sum += values[i] * x[columns[i]];
  for (unsigned distance = warp_threads / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x == 0) y[row] = sum;
}

void multiply_by_warps(const float* values, const std::uint32_t* columns, std::size_t, const std::uint32_t* offsets,
                       std::size_t m, const float* x, std::size_t, float* y, spanlab::Workspace&) {
  multiply_rows<<<m / block_warps + 1, dim3(warp_threads, block_warps)>>>(values, columns, offsets, m, x, y);
}

}  // namespace

SPANLAB_DEFINE_PEER(warp_per_row, multiply_by_warps, product, NoOperator)
