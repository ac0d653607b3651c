// Ways to launch a matrix product, for blocks_test.cpp. The data is all zeros.
#pragma once

#include <spanlab/assignment.cuh>

namespace products {

// NOLINTBEGIN(misc-definitions-in-headers): a task is a header that one program includes
struct Product {
  const float *a, *b;
  float* c;
  int m, n, k;

  __device__ void compute(int row, int column, bool skips_zeros = false) const {
    if (row >= m || column >= n || (skips_zeros && a[row * k] == 0)) return;
    float sum = 0;
    for (int p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];
    c[row * n + column] = sum;
  }
};

__global__ void in_tiles(Product product, bool skips_zeros) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < product.m && column < product.n) product.c[row * product.n + column] = 0;
  product.compute(row, column, skips_zeros);
}

__global__ void in_strides(Product product) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < product.m * product.n; i += gridDim.x * blockDim.x) {
    product.compute(i / product.n, i % product.n);
  }
}

__global__ void in_rows(Product product, int row) { product.compute(row, blockIdx.x * blockDim.x + threadIdx.x); }

enum Way { tiles, flat, fixed_grid, rows, skipping };

inline void launch(const float* a, const float* b, float* c, int m, int n, int k, int way) {
  const Product product{a, b, c, m, n, k};
  switch (way) {
    case flat: in_strides<<<(m * n + 255) / 256, 256>>>(product); break;
    case fixed_grid: in_strides<<<64, 256>>>(product); break;
    case rows:
      for (int row = 0; row < m; ++row) in_rows<<<(n + 63) / 64, 64>>>(product, row);
      break;
    default: in_tiles<<<dim3((n + 31) / 32, (m + 7) / 8), dim3(32, 8)>>>(product, way == skipping);
  }
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace products
