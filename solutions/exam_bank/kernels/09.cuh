// The kernels of the questions on lecture 9.
#pragma once

#include "support.cuh"

template <unsigned Steps>
__global__ void iterate(const float* in, float* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = in[i];
  float y = x;
  for (unsigned step = 0; step < Steps; ++step) y = y * x + 1;
  out[i] = y;
}

// A block of Side by Side threads blurs its part of an image that has a border.
template <unsigned Side>
__global__ void blur(const unsigned* image, unsigned* out) {
  constexpr unsigned wide = Side + 4;
  __shared__ unsigned tile[wide * wide];
  const unsigned left = blockIdx.x * Side;
  const unsigned top = blockIdx.y * Side;
  for (unsigned k = threadIdx.y * Side + threadIdx.x; k < wide * wide; k += Side * Side)
    tile[k] = image[(top + k / wide) * 68 + left + k % wide];
  __syncthreads();
  unsigned sum = 0;
  for (unsigned k = 0; k < 25; ++k)
    sum += tile[(threadIdx.y + k / 5) * wide + threadIdx.x + k % 5];
  out[(top + threadIdx.y) * 64 + left + threadIdx.x] = sum;
}

__global__ void count_smaller(const unsigned* keys, unsigned n, unsigned* counts) {
  __shared__ unsigned tile[64];
  const unsigned i = blockIdx.x * 64 + threadIdx.x;
  unsigned count = 0;
  for (unsigned first = 0; first < n; first += 64) {
    tile[threadIdx.x] = keys[first + threadIdx.x];
    __syncthreads();
    for (unsigned k = 0; k < 64; ++k) count += tile[k] < keys[i];
  }
  counts[i] = count;
}

// Each thread compares Rows keys of one list with Columns keys of another.
template <unsigned Rows, unsigned Columns>
__global__ void match_pairs(const unsigned* keys, unsigned* out) {
  __shared__ unsigned a[32 * Rows];
  __shared__ unsigned b[32 * Columns];
  for (unsigned k = threadIdx.x; k < 32 * Rows; k += 32) a[k] = keys[k];
  for (unsigned k = threadIdx.x; k < 32 * Columns; k += 32) b[k] = keys[512 + k];
  __syncthreads();
  unsigned mine[Rows];
  for (unsigned r = 0; r < Rows; ++r) mine[r] = a[32 * r + threadIdx.x];
  unsigned equal = 0;
  for (unsigned c = 0; c < Columns; ++c) {
    const unsigned other = b[32 * c + threadIdx.x];
    for (unsigned r = 0; r < Rows; ++r) equal += mine[r] == other;
  }
  out[threadIdx.x] = equal;
}

__global__ void two_orders(const float* x, unsigned* out) {
  out[0] = static_cast<unsigned>(((x[0] + x[1]) + x[2]) + x[3]);
  out[1] = static_cast<unsigned>((x[0] + x[1]) + (x[2] + x[3]));
  out[2] = static_cast<unsigned>(x[0] + (x[1] + (x[2] + x[3])));
}

// Each thread marks one element of a matrix of 65 by 65, if it has one.
template <unsigned Side>
__global__ void cover(unsigned* out) {
  const unsigned column = blockIdx.x * Side + threadIdx.x;
  const unsigned row = blockIdx.y * Side + threadIdx.y;
  if (row < 65 && column < 65) out[row * 65 + column] = 1;
}

inline void lecture_9() {
  const auto floats = [] {
    return array_of<float>(256, [](unsigned) { return 0.5F; });
  };
  iterate<20><<<1, 256>>>(floats(), floats());
  iterate<200><<<1, 256>>>(floats(), floats());

  blur<8><<<dim3(8, 8), dim3(8, 8)>>>(ones(68 * 68), zeros(64 * 64));
  blur<32><<<dim3(2, 2), dim3(32, 32)>>>(ones(68 * 68), zeros(64 * 64));

  for (const auto kernel : {match_pairs<1, 16>, match_pairs<4, 4>})
    kernel<<<1, 32>>>(ones(1024), zeros(32));

  unsigned* const sums = zeros(3);
  two_orders<<<1, 1>>>(
      array_of<float>(4, [](unsigned i) { return i == 0 ? 16777216.0F : 1.0F; }), sums);
  print_value("sum_from_the_left", sums);
  print_value("sum_as_a_tree", sums + 1);
  print_value("sum_from_the_right", sums + 2);

  cover<32><<<dim3(3, 3), dim3(32, 32)>>>(zeros(65 * 65));
  cover<8><<<dim3(9, 9), dim3(8, 8)>>>(zeros(65 * 65));
}

inline void fault_9(const char* fault) {
  if (is_named(fault, "count_smaller")) {
    count_smaller<<<2, 64>>>(array_of(128, [](unsigned i) { return i; }), 128,
                             zeros(128));
  }
}
