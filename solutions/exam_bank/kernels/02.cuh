// The kernels of the questions on lecture 2.
#pragma once

#include "support.cuh"

__global__ void fold_then_tree(const unsigned* in, unsigned* out, Add op) {
  __shared__ unsigned totals[64];
  const unsigned t = threadIdx.x;
  unsigned total = in[8 * t];
  for (unsigned k = 1; k < 8; ++k) total = op(total, in[8 * t + k]);
  totals[t] = total;
  for (unsigned d = 1; d < 64; d *= 2) {
    __syncthreads();
    if (t % (2 * d) == 0) totals[t] = op(totals[t], totals[t + d]);
  }
  if (t == 0) *out = totals[0];
}

__global__ void one_thread(unsigned* data, Add op) {
  unsigned total = data[0];
  for (unsigned i = 1; i < 64; ++i) total = op(total, data[i]);
  for (unsigned i = 0; i < 64; ++i) data[i] = total;
}

__global__ void all_threads(unsigned* data, Add op) {
  const unsigned t = threadIdx.x;
  for (unsigned d = 1; d < 64; d *= 2) {
    const unsigned total = op(data[t], data[(t + d) % 64]);
    __syncthreads();
    data[t] = total;
    __syncthreads();
  }
}

// Writes the digits of b after those of a.
__device__ unsigned glue(unsigned a, unsigned b) {
  for (unsigned rest = b; rest > 0; rest /= 10) a *= 10;
  return a + b;
}

__global__ void halving(unsigned* data, unsigned half) {
  const unsigned t = threadIdx.x;
  if (t < half) data[t] = glue(data[t], data[t + half]);
}

__global__ void neighbours(unsigned* data, unsigned d) {
  const unsigned t = threadIdx.x;
  if (t % (2 * d) == 0) data[t] = glue(data[t], data[t + d]);
}

__global__ void rotate(unsigned* data, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned next = data[(threadIdx.x + 1) % 64];
    __syncthreads();
    data[threadIdx.x] = next;
  }
}

__global__ void rotate_mended(unsigned* data, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned next = data[(threadIdx.x + 1) % 64];
    __syncthreads();
    data[threadIdx.x] = next;
    __syncthreads();
  }
}

template <bool WithBarrier>
__global__ void two_loops(unsigned* data, Add op) {
  const unsigned t = threadIdx.x;
  unsigned value = data[t];
  for (unsigned k = 0; k < t; ++k) value = op(value, 1);
  if (WithBarrier) __syncthreads();
  for (unsigned k = t; k < 40; ++k) value = op(value, 1);
  data[t] = value;
}

__global__ void add_one(unsigned* data) {
  data[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

inline void lecture_2() {
  unsigned* const data = ones(4096);
  fold_then_tree<<<1, 64>>>(data, zeros(1), Add{});
  one_thread<<<1, 1>>>(data, Add{});
  all_threads<<<1, 64>>>(data, Add{});
  rotate<<<1, 64>>>(data, 1);
  rotate_mended<<<1, 64>>>(data, 5);
  two_loops<true><<<1, 40>>>(data, Add{});
  two_loops<false><<<1, 40>>>(data, Add{});
  for (unsigned launch = 0; launch < 10; ++launch) add_one<<<16, 256>>>(data);

  unsigned* digits = listed({1, 2, 3, 4, 5, 6, 7, 8});
  unsigned half = 4;
  for (const char* label : {"half = 4", "half = 2", "half = 1"}) {
    halving<<<1, 8>>>(digits, half);
    print_rows("halving", {label}, digits, half);
    half /= 2;
  }
  digits = listed({1, 2, 3, 4, 5, 6, 7, 8});
  for (unsigned d = 1; d < 8; d *= 2) neighbours<<<1, 8>>>(digits, d);
  print_value("glued_in_order", digits);
}

inline void fault_2(const char* fault) {
  if (is_named(fault, "rotate"))
    rotate<<<1, 64>>>(array_of(64, [](unsigned i) { return i; }), 2);
}
