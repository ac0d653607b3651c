/// @file
/// The kernels of `spanlab calibrate`. Each leans on one part of the GPU and on as little else as it can.
///
/// They read a buffer of zeros. The compiler cannot know that, so it keeps every load and waits for each.
#pragma once

#include <cstddef>

namespace spanlab::timing::micro {

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffff'ffff;
/// Loops do so many steps for each branch, so that the branch does not count.
constexpr unsigned unrolled = 32;

__device__ inline unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// Keeps a result alive without the cost of a store.
__device__ inline void keep(unsigned value, unsigned* zeros) {
  if (value == 0x5bd1'e995) zeros[0] = value;
}

__device__ inline unsigned scrambled(unsigned value) {
  value = (value ^ value >> 16) * 0x85eb'ca6b;  // MurmurHash3's finaliser
  value = (value ^ value >> 13) * 0xc2b2'ae35;
  return value ^ value >> 16;
}

static __global__ void nothing() {}

static __global__ void store_words(unsigned* zeros) { zeros[thread_number()] = 0; }

static __global__ void spin(long long clocks) {
  const long long end = clock64() + clocks;
  while (clock64() < end) {
  }
}

/// One warp loads a line at a time, and each address waits for the last value. `words` is a power of two.
static __global__ void chase(unsigned* zeros, unsigned words, unsigned stride, unsigned rounds) {
  unsigned place = threadIdx.x;
  for (unsigned round = 0; round < rounds; ++round) place = (place + stride + __ldcg(&zeros[place])) & (words - 1);
  keep(place, zeros);
}

static __global__ void chase_shared(unsigned* zeros, unsigned rounds) {
  __shared__ unsigned next[warp_size];
  next[threadIdx.x] = threadIdx.x + zeros[0];
  __syncwarp();
  unsigned place = threadIdx.x;
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned step = 0; step < unrolled; ++step) place = next[place];
  }
  keep(place, zeros);
}

/// Two chains of integer instructions side by side, as in ordinary code. They take the two kinds of unit in turn.
static __global__ void arithmetic(unsigned* zeros, unsigned rounds) {
  const unsigned factor = zeros[0] + threadIdx.x;
  unsigned a = factor + 1;
  unsigned b = factor + 2;
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned step = 0; step < unrolled / 4; ++step) {
      a *= factor;
      b ^= factor;
      a ^= round;
      b *= factor;
    }
  }
  keep(a + b, zeros);
}

/// Shifts to the right and exclusive ors, which only one of the two kinds of unit can do.
static __global__ void logic(unsigned* zeros, unsigned rounds) {
  unsigned a = zeros[0] + threadIdx.x;
  unsigned b = a + 1;
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned step = 0; step < unrolled / 4; ++step) {
      a = (a >> 1) ^ b;
      b = (b >> 3) ^ a;
    }
  }
  keep(a + b, zeros);
}

static __global__ void store_and_fence(volatile unsigned* zeros, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    zeros[threadIdx.x] = 0;
    __threadfence();
  }
}

/// Each block, of one thread, waits for the flag of the block before it and then sets its own.
static __global__ void hand_over(volatile unsigned* flags) {
  while (blockIdx.x > 0 && flags[blockIdx.x - 1] == 0) {
  }
  flags[blockIdx.x] = 1;
}

/// Every load takes one pass for each lane.
static __global__ void conflict(unsigned* zeros, unsigned rounds) {
  __shared__ unsigned cells[warp_size * warp_size];
  const unsigned first = threadIdx.x % warp_size * warp_size;
  if (threadIdx.x < warp_size) cells[first] = 0;
  __syncthreads();
  const volatile unsigned* cell = &cells[first];
  unsigned sum = 0;
  for (unsigned round = 0; round < rounds; ++round) sum += *cell;
  keep(sum, zeros);
}

static __global__ void shuffle(unsigned* zeros, unsigned rounds) {
  unsigned value = threadIdx.x;
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned step = 0; step < unrolled; ++step) value += __shfl_xor_sync(all_lanes, value, step % 2 + 1);
  }
  keep(value, zeros);
}

static __global__ void meet(unsigned* /*zeros*/, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned step = 0; step < unrolled; ++step) __syncthreads();
  }
}

/// The grid goes round and round the buffer, and each round gives a block another part, past L1.
static __global__ void read_round(uint4* zeros, unsigned vectors) {
  constexpr unsigned items = 4;
  unsigned bits = 0;
#pragma unroll
  for (unsigned item = 0; item < items; ++item) {
    const uint4 loaded = __ldcg(&zeros[((blockIdx.x * items + item) * blockDim.x + threadIdx.x) % vectors]);
    bits |= loaded.x | loaded.y | loaded.z | loaded.w;
  }
  keep(bits, &zeros->x);
}

static __global__ void write_round(uint4* zeros, unsigned vectors) {
  constexpr unsigned items = 4;
#pragma unroll
  for (unsigned item = 0; item < items; ++item) {
    zeros[((blockIdx.x * items + item) * blockDim.x + threadIdx.x) % vectors] = uint4{};
  }
}

static __global__ void gather(unsigned* zeros, unsigned words) {
  keep(zeros[scrambled(thread_number()) % words], zeros);
}

/// With one word, the compiler still cannot see that the lanes share it.
static __global__ void add_anywhere(unsigned* zeros, unsigned words, unsigned zero) {
  atomicAdd(&zeros[scrambled(thread_number()) % words], zero);
}

/// Every thread adds 1 to one word by compare-and-swap, and tries until it succeeds.
static __global__ void swap_together(unsigned* word) {
  unsigned seen = *word;
  for (unsigned expected = seen + 1; seen != expected;) {
    expected = seen;
    seen = atomicCAS(word, expected, expected + 1);
  }
}

/// The first `writers` threads of each block store to one word. They load first, since L1 merges stores that follow
/// each other with no load between them.
static __global__ void store_together(const unsigned char* bytes, volatile unsigned* word, unsigned writers) {
  if (threadIdx.x + bytes[thread_number()] < writers) *word = 0;
}

}  // namespace spanlab::timing::micro
