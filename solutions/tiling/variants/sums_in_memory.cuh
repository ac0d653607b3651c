// task: tiling/matmul_naive
// expect: passed
// A grid of one dimension. Each thread adds into c itself, from the last term to the first, and rounds each product.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= m * n) return;
  c[i] = 0;
  for (int p = k - 1; p >= 0; --p) c[i] += __fmul_rn(a[i / n * k + p], b[p * n + i % n]);
}

inline void matmul_naive(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                         spanlab::Workspace&) {
  multiply<<<m * n / 128 + 1, 128>>>(a, b, c, m, n, k);
}

}  // namespace tiling
