// The kernels of the questions on lecture 6.
#pragma once

#include "support.cuh"

__global__ void by_eighths(unsigned* out) {
  out[threadIdx.x / 8] = 1;
}

__global__ void by_remainder(unsigned* out) {
  out[threadIdx.x % 8] = 1;
}

__global__ void by_square(unsigned* out) {
  out[threadIdx.x * threadIdx.x % 8] = 1;
}

__global__ void find_true(const bool* in, unsigned* where) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (in[i]) *where = i;
}

__global__ void find_true_mended(const bool* in, unsigned* where) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (in[i]) atomicMin(where, i);
}

// The parameter of these three only keeps the counts for different inputs apart.
template <unsigned Gap>
__global__ void direct_or(const bool* in, unsigned* any) {
  if (in[blockIdx.x * blockDim.x + threadIdx.x]) *any = 1;
}

template <unsigned Gap>
__global__ void warp_or(const bool* in, unsigned* any) {
  const bool seen =
      __any_sync(all_lanes, in[blockIdx.x * blockDim.x + threadIdx.x]) != 0;
  if (seen && threadIdx.x % warp_threads == 0) *any = 1;
}

template <unsigned Gap>
__global__ void block_or(const bool* in, unsigned* any) {
  const bool seen = __syncthreads_or(in[blockIdx.x * blockDim.x + threadIdx.x]) != 0;
  if (seen && threadIdx.x == 0) *any = 1;
}

template <unsigned K>
__global__ void into_groups(const unsigned* in, unsigned* groups) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (in[i] != 0) groups[i / K] = 1;
}

template <unsigned K>
__global__ void into_answer(const unsigned* groups, unsigned* any) {
  if (groups[threadIdx.x] != 0) *any = 1;
}

__global__ void wide_or(const bool* in, unsigned n, unsigned* any) {
  const unsigned t = threadIdx.x;
  if (t < (n + 15) / 16) {
    const uint4 words = reinterpret_cast<const uint4*>(in)[t];
    if ((words.x | words.y | words.z | words.w) != 0) *any = 1;
  }
}

__global__ void wide_or_mended(const bool* in, unsigned n, unsigned* any) {
  const unsigned t = threadIdx.x;
  if (t < n / 16) {
    const uint4 words = reinterpret_cast<const uint4*>(in)[t];
    if ((words.x | words.y | words.z | words.w) != 0) *any = 1;
  }
  if (t < n % 16 && in[n - 1 - t]) *any = 1;
}

template <unsigned Gap>
void run_three_ors() {
  const bool* const in = true_every(Gap, 4096);
  for (const auto kernel : {direct_or<Gap>, warp_or<Gap>, block_or<Gap>})
    kernel<<<16, 256>>>(in, zeros(1));
}

template <unsigned K>
void run_two_levels() {
  unsigned* const groups = zeros(4096 / K);
  into_groups<K><<<16, 256>>>(ones(4096), groups);
  into_answer<K><<<1, 4096 / K>>>(groups, zeros(1));
}

inline void lecture_6() {
  for (const auto kernel : {by_eighths, by_remainder, by_square})
    kernel<<<1, 256>>>(zeros(32));
  find_true<<<2, 64>>>(true_every(100, 128), zeros(1));
  unsigned* const where = listed({128});
  find_true_mended<<<2, 64>>>(true_every(50, 128), where);
  print_value("first_true", where);
  run_three_ors<1>();
  run_three_ors<64>();
  run_two_levels<16>();
  run_two_levels<64>();
  wide_or_mended<<<1, 64>>>(true_every(2000, 1000), 1000, zeros(1));
}

inline void fault_6(const char* fault) {
  if (is_named(fault, "find_true")) find_true<<<2, 64>>>(true_every(50, 128), zeros(1));
  if (is_named(fault, "wide_or"))
    wide_or<<<1, 64>>>(true_every(2000, 1000), 1000, zeros(1));
}
