// task: tiling/matmul_registers
// expect: passed
// Patches of 8 x 8 in tiles of 128 x 128. Each thread loads a float4 of a and of b for the next step into registers,
// and computes meanwhile.
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

constexpr int side = 128;
constexpr int depth = 8;

/// Four neighbours in a row, with zeros beyond the matrix.
__device__ inline float4 load(const float* matrix, int rows, int columns, int row, int column) {
  if (row >= rows || column >= columns) return {};
  const float* const at = matrix + row * columns + column;
  if (columns % 4 == 0) return *reinterpret_cast<const float4*>(at);
  const int rest = columns - column;
  return {at[0], rest > 1 ? at[1] : 0, rest > 2 ? at[2] : 0, rest > 3 ? at[3] : 0};
}

/// A thread's rows and columns are two groups of four, half a tile apart.
__device__ inline int place(int thread, int i) { return i / 4 * (side / 2) + thread * 4 + i % 4; }

__global__ void __launch_bounds__(256, 2) multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ alignas(float4) float a_tile[depth][side + 4];
  __shared__ alignas(float4) float b_tile[depth][side];
  const int t = threadIdx.x;
  const int top = blockIdx.y * side;
  const int left = blockIdx.x * side;
  float4 from_a = load(a, m, k, top + t / 2, t % 2 * 4);
  float4 from_b = load(b, k, n, t / 32, left + t % 32 * 4);
  float sums[8][8] = {};
  for (int next = depth; next < k + depth; next += depth) {
    a_tile[t % 2 * 4][t / 2] = from_a.x;
    a_tile[t % 2 * 4 + 1][t / 2] = from_a.y;
    a_tile[t % 2 * 4 + 2][t / 2] = from_a.z;
    a_tile[t % 2 * 4 + 3][t / 2] = from_a.w;
    *reinterpret_cast<float4*>(&b_tile[t / 32][t % 32 * 4]) = from_b;
    __syncthreads();
    from_a = load(a, m, k, top + t / 2, next + t % 2 * 4);
    from_b = load(b, k, n, next + t / 32, left + t % 32 * 4);
#pragma unroll
    for (int p = 0; p < depth; ++p) {
#pragma unroll
      for (int i = 0; i < 64; ++i)
        sums[i / 8][i % 8] += a_tile[p][place(t / 16, i / 8)] * b_tile[p][place(t % 16, i % 8)];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    const int row = top + place(t / 16, i / 8);
    const int column = left + place(t % 16, i % 8);
    if (row < m && column < n) c[row * n + column] = sums[i / 8][i % 8];
  }
}

inline void matmul_registers(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                             spanlab::Workspace&) {
  if (m == 0 || n == 0) return;
  multiply<<<dim3((n + side - 1) / side, (m + side - 1) / side), 256>>>(a, b, c, m, n, k);
}

}  // namespace tiling
