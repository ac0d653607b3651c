// The kernels of the questions on lecture 10.
#pragma once

#include "support.cuh"

__global__ void vote_and_count(const unsigned* in, unsigned* out) {
  const unsigned lane = threadIdx.x;
  const unsigned votes = __ballot_sync(0xff, in[lane] > 4);
  out[lane] = __popc(votes & ((1U << lane) - 1));
  if (lane == 0) out[8] = votes;
}

// One thread works out a pass over 3 tiles of 4 keys. Their digit is the last decimal
// one.
__global__ void pass_by_hand(const unsigned* keys, unsigned* counts, unsigned* starts,
                             unsigned* out) {
  for (unsigned i = 0; i < 12; ++i) ++counts[keys[i] % 10 * 3 + i / 4];
  unsigned next = 0;
  for (unsigned cell = 0; cell < 9; ++cell) {
    starts[cell] = next;
    for (unsigned i = cell % 3 * 4; i < cell % 3 * 4 + 4; ++i) {
      if (keys[i] % 10 == cell / 3) out[next++] = keys[i];
    }
  }
}

// One block writes 256 keys, of which equally many have each digit, to their piles.
template <unsigned Digits, unsigned Sorted>
__global__ void write_piles(unsigned* out) {
  constexpr unsigned run = 256 / Digits;
  const unsigned t = threadIdx.x;
  const unsigned digit = Sorted == 1 ? t / run : t % Digits;
  const unsigned rank = Sorted == 1 ? t % run : t / Digits;
  out[256 * digit + rank] = t;
}

__global__ void close_gaps(unsigned* data, const unsigned* places) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned value = data[i];
  __syncthreads();
  if (value != 0) data[places[i]] = value;
}

// Lane l multiplies the entry whose column is Step * l.
template <unsigned Step>
__global__ void multiply_entries(const unsigned* values, const unsigned* columns,
                                 const unsigned* x, unsigned* products) {
  products[threadIdx.x] = values[threadIdx.x] * x[columns[threadIdx.x]];
}

inline void lecture_10() {
  unsigned* const ranks = zeros(9);
  vote_and_count<<<1, 8>>>(listed({7, 2, 5, 9, 0, 4, 6, 1}), ranks);
  print_rows("ranks", {"out"}, ranks, 8);
  print_value("ballot", ranks + 8);

  unsigned* const counts = zeros(9);
  unsigned* const starts = zeros(9);
  unsigned* const out = zeros(12);
  pass_by_hand<<<1, 1>>>(listed({52, 10, 31, 22, 41, 11, 60, 71, 32, 20, 12, 50}),
                         counts, starts, out);
  print_rows("digit_counts", {"digit 0", "digit 1", "digit 2"}, counts, 3);
  print_rows("digit_starts", {"digit 0", "digit 1", "digit 2"}, starts, 3);
  print_rows("one_pass", {"key"}, out, 12);

  for (const auto kernel :
       {write_piles<32, 0>, write_piles<32, 1>, write_piles<128, 1>})
    kernel<<<1, 256>>>(zeros(128 * 256));

  const auto columns = [](unsigned step) {
    return array_of(32, [=](unsigned lane) { return step * lane; });
  };
  multiply_entries<1><<<1, 32>>>(ones(32), columns(1), ones(3200), zeros(32));
  multiply_entries<100><<<1, 32>>>(ones(32), columns(100), ones(3200), zeros(32));
}

inline void fault_10(const char* fault) {
  if (is_named(fault, "close_gaps")) {
    close_gaps<<<2, 64>>>(array_of(128, [](unsigned i) { return i % 2; }),
                          array_of(128, [](unsigned i) { return i / 2; }));
  }
}
