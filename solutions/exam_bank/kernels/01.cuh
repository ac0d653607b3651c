// The kernels of the questions on lecture 1.
#pragma once

#include "support.cuh"

__global__ void every_third(const unsigned* in, unsigned* out) {
  out[threadIdx.x] = in[3 * threadIdx.x];
}

__global__ void shifted(const unsigned* in, unsigned* out) {
  out[threadIdx.x] = in[threadIdx.x + 1];
}

__global__ void backwards(const unsigned* in, unsigned* out) {
  out[threadIdx.x] = in[63 - threadIdx.x];
}

template <unsigned Stride>
__global__ void read_tile(const unsigned* in, unsigned* out) {
  __shared__ unsigned tile[512];
  for (unsigned i = threadIdx.x; i < 512; i += 32) tile[i] = in[i];
  __syncthreads();
  out[threadIdx.x] = tile[Stride * threadIdx.x];
}

__global__ void minus_first(unsigned* data) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned first = data[0];
  data[i] -= first;
}

__global__ void minus_first_mended(unsigned* data) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned first = data[0];
  __syncthreads();
  data[i] -= first;
}

__global__ void sign(unsigned* blocks, unsigned* threads) {
  const unsigned step = gridDim.x * blockDim.x;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < 1000; i += step) {
    blocks[i] = blockIdx.x;
    threads[i] = threadIdx.x;
  }
}

__global__ void row_sums(const unsigned* matrix, unsigned* sums) {
  unsigned sum = 0;
  for (unsigned k = 0; k < 64; ++k) sum += matrix[64 * threadIdx.x + k];
  sums[threadIdx.x] = sum;
}

__global__ void column_sums(const unsigned* matrix, unsigned* sums) {
  unsigned sum = 0;
  for (unsigned k = 0; k < 64; ++k) sum += matrix[64 * k + threadIdx.x];
  sums[threadIdx.x] = sum;
}

inline void lecture_1() {
  const unsigned* const in = ones(4096);
  unsigned* const out = ones(1000);
  unsigned* const threads = zeros(1000);
  for (const auto kernel : {every_third, shifted, backwards, row_sums, column_sums})
    kernel<<<1, 64>>>(in, out);
  for (const auto kernel : {read_tile<6>, read_tile<12>, read_tile<13>, read_tile<16>})
    kernel<<<1, 32>>>(in, out);
  minus_first_mended<<<1, 64>>>(out);
  sign<<<3, 96>>>(out, threads);
  print_value("signing_block", out + 700);
  print_value("signing_thread", threads + 700);
}

inline void fault_1(const char* fault) {
  if (is_named(fault, "minus_first")) minus_first<<<1, 64>>>(ones(64));
  if (is_named(fault, "minus_first_in_two_blocks"))
    minus_first_mended<<<2, 32>>>(ones(64));
}
