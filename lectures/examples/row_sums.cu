// Lecture 1: three ways to add up each row of a matrix. They give one answer, and ask different things of the memory.
#include "example.cuh"

constexpr unsigned rows = 512;
constexpr unsigned width = 32;
constexpr unsigned block_rows = 32;

// A thread adds up one row. So each load of a warp reads part of a column.
__global__ void direct(const int* matrix, int* sums) {
  const unsigned row = blockIdx.x * block_rows + threadIdx.x;
  int sum = 0;
  for (unsigned k = 0; k < width; ++k) sum += matrix[row * width + k];
  sums[row] = sum;
}

// Each warp loads one row. Then the first warp adds up all 32 rows.
template <unsigned Padding>
__global__ void tiled(const int* matrix, int* sums) {
  __shared__ int tile[block_rows][width + Padding];
  const unsigned top = blockIdx.x * block_rows;
  tile[threadIdx.y][threadIdx.x] = matrix[(top + threadIdx.y) * width + threadIdx.x];
  __syncthreads();
  if (threadIdx.y > 0) return;
  int sum = 0;
  for (unsigned k = 0; k < width; ++k) sum += tile[threadIdx.x][k];
  sums[top + threadIdx.x] = sum;
}

bool adds_up_rows(void (*kernel)(const int*, int*), dim3 threads) {
  const Managed<int> matrix(rows * width);
  const Managed<int> sums(rows);
  for (unsigned i = 0; i < rows * width; ++i) matrix[i] = static_cast<int>(i);
  kernel<<<rows / block_rows, threads>>>(matrix.data(), sums.data());
  finish();
  for (unsigned i = 0; i < rows * width; ++i) sums[i / width] -= matrix[i];
  bool right = true;
  for (unsigned row = 0; row < rows; ++row) right &= sums[row] == 0;
  return right;
}

int main() {
  const dim3 tile(width, block_rows);
  return adds_up_rows(direct, block_rows) && adds_up_rows(tiled<0>, tile) && adds_up_rows(tiled<1>, tile) ? 0 : 1;
}
