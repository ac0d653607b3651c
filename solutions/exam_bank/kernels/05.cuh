// The kernels of the questions on lecture 5.
#pragma once

#include "support.cuh"

__global__ void square(const unsigned* x, unsigned* squares) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  squares[i] = x[i] * x[i];
}

__global__ void add(const unsigned* x, const unsigned* squares, unsigned* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = squares[i] + x[i];
}

__global__ void square_and_add(const unsigned* x, unsigned* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i] * x[i] + x[i];
}

template <unsigned D>
__global__ void sweep_level(unsigned* data) {
  const unsigned right = 2 * D * (threadIdx.x + 1) - 1;
  if (right < 1024) data[right] += data[right - D];
}

// One thread looks back from tile 5, whose own total is 7. It writes what comes before
// the tile, and its prefix.
__global__ void look_back(const unsigned* totals, const unsigned* prefixes,
                          unsigned* results, Add op) {
  unsigned before = 0;
  unsigned records = 0;
  for (bool found = false; !found;) {
    const unsigned tile = 5 - ++records;
    found = prefixes[tile] != none;
    before = op(found ? prefixes[tile] : totals[tile], before);
  }
  results[0] = records;
  results[1] = before;
  results[2] = op(before, 7);
}

__global__ void hand_over(unsigned* value, unsigned* flag, unsigned* out) {
  if (blockIdx.x == 0) {
    *value = 42;
    atomicExch(flag, 1);
    __threadfence();
  } else {
    while (*static_cast<volatile unsigned*>(flag) == 0) continue;
    __threadfence();
    *out = *value;
  }
}

__global__ void hand_over_mended(unsigned* value, unsigned* flag, unsigned* out) {
  if (blockIdx.x == 0) {
    *value = 42;
    __threadfence();
    atomicExch(flag, 1);
  } else {
    while (*static_cast<volatile unsigned*>(flag) == 0) continue;
    __threadfence();
    *out = *value;
  }
}

__global__ void wait_for_next(volatile unsigned* done) {
  const unsigned next = blockIdx.x + 1;
  while (next < gridDim.x && done[next] == 0) continue;
  done[blockIdx.x] = 1;
}

// With this much shared memory, an H100 holds four blocks on each multiprocessor.
constexpr unsigned quarter_of_shared_memory = 48 * 1024;
constexpr unsigned resident_blocks = 4 * 132;

inline void lecture_5() {
  unsigned* const x = ones(4096);
  unsigned* const squares = zeros(4096);
  unsigned* const y = zeros(4096);
  square<<<16, 256>>>(x, squares);
  add<<<16, 256>>>(x, squares, y);
  square_and_add<<<16, 256>>>(x, y);
  for (const auto kernel : {sweep_level<2>, sweep_level<8>, sweep_level<32>})
    kernel<<<1, 256>>>(x);

  const unsigned* const records = listed({12, 5, 4, 6, 2, 12, none, 21, none, none});
  look_back<<<1, 1>>>(records, records + 5, y, Add{});
  print_rows("records", {"total", "prefix"}, records, 5);
  print_value("records_read", y);
  print_value("before_tile", y + 1);
  print_value("prefix_of_tile", y + 2);

  hand_over_mended<<<2, 1>>>(x, zeros(1), y);
  wait_for_next<<<resident_blocks, 1, quarter_of_shared_memory>>>(
      zeros(resident_blocks));
}

inline void fault_5(const char* fault) {
  if (is_named(fault, "hand_over")) hand_over<<<2, 1>>>(zeros(1), zeros(1), zeros(1));
  if (is_named(fault, "one_block_more")) {
    wait_for_next<<<resident_blocks + 1, 1, quarter_of_shared_memory>>>(
        zeros(resident_blocks + 1));
  }
}
