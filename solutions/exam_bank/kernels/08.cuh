// The kernels of the questions on lecture 8.
#pragma once

#include "support.cuh"

template <unsigned Spacing>
__global__ void count_bytes(const unsigned char* in, unsigned* bins) {
  const unsigned word = Spacing * in[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(&bins[word], 1);
}

__global__ void count_in_block(const unsigned char* in, unsigned* bins) {
  __shared__ unsigned table[256];
  const unsigned t = threadIdx.x;
  table[t] = 0;
  __syncthreads();
  atomicAdd(&table[in[256 * blockIdx.x + t]], 1);
  atomicAdd(&bins[t], table[t]);
}

// The same with its second barrier, for 16,384 bytes and any number of blocks.
template <unsigned Blocks>
__global__ void count_in_blocks(const unsigned char* in, unsigned* bins) {
  __shared__ unsigned table[256];
  const unsigned t = threadIdx.x;
  table[t] = 0;
  __syncthreads();
  for (unsigned i = 256 * blockIdx.x + t; i < 16384; i += 256 * Blocks)
    atomicAdd(&table[in[i]], 1);
  __syncthreads();
  atomicAdd(&bins[t], table[t]);
}

// Lane l of one warp counts the byte Step * l, in a table that has so many columns.
template <unsigned Step, unsigned Columns>
__global__ void count_once(unsigned* out) {
  __shared__ unsigned table[256 * Columns];
  const unsigned lane = threadIdx.x;
  for (unsigned i = lane; i < 256 * Columns; i += warp_threads) table[i] = 0;
  __syncwarp();
  atomicAdd(&table[Step * lane * Columns + lane % Columns], 1);
  __syncwarp();
  out[lane] = table[lane];
}

template <unsigned Bins>
__global__ void triple(unsigned* bins) {
  unsigned* const bin = &bins[threadIdx.x % Bins];
  unsigned seen = *static_cast<volatile unsigned*>(bin);
  while (true) {
    const unsigned found = atomicCAS(bin, seen, 3 * seen);
    if (found == seen) break;
    seen = found;
  }
}

// Only its launch matters, which decides its occupancy.
template <unsigned Threads>
__global__ void occupy() {}

inline void lecture_8() {
  const auto* const half_black = array_of<unsigned char>(
      4096, [](unsigned i) { return i % 2 == 0 ? i / 2 % 256 : 0; });
  count_bytes<1><<<16, 256>>>(half_black, zeros(256));
  count_bytes<32><<<16, 256>>>(half_black, zeros(32 * 256));

  const auto* const uniform =
      array_of<unsigned char>(16384, [](unsigned i) { return 7 * i; });
  count_in_blocks<64><<<64, 256>>>(uniform, zeros(256));
  count_in_blocks<4><<<4, 256>>>(uniform, zeros(256));

  for (const auto kernel :
       {count_once<0, 1>, count_once<3, 1>, count_once<8, 1>, count_once<8, 32>}) {
    kernel<<<1, 32>>>(zeros(32));
  }
  triple<1><<<1, 32>>>(ones(1));
  triple<4><<<1, 32>>>(ones(4));

  constexpr unsigned table_bytes = 32 * 1024;
  occupy<64><<<1, 64, table_bytes>>>();
  occupy<512><<<1, 512, table_bytes>>>();
}

inline void fault_8(const char* fault) {
  if (is_named(fault, "count_in_block")) {
    count_in_block<<<4, 256>>>(
        array_of<unsigned char>(1024, [](unsigned i) { return 7 * i; }), zeros(256));
  }
}
