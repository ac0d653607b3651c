// The kernels of the questions on lecture 3.
#pragma once

#include "support.cuh"

// Each of these kernels finds its input in row 0 of `rows`, and writes each level to
// the next row.

// With a factor of 2 this is Hillis-Steele.
template <unsigned Factor>
__global__ void levels(unsigned* rows, Add op) {
  const unsigned n = blockDim.x;
  const unsigned i = threadIdx.x;
  for (unsigned d = 1; d < n; d *= Factor, rows += n) {
    rows[n + i] = i >= d ? op(rows[i - d], rows[i]) : rows[i];
    __syncthreads();
  }
}

__global__ void sweeps(unsigned* rows, Add op) {
  const unsigned i = threadIdx.x;
  for (unsigned d = 1; d < 8; d *= 2, rows += 8) {
    rows[8 + i] = (i + 1) % (2 * d) == 0 ? op(rows[i - d], rows[i]) : rows[i];
    __syncthreads();
  }
  rows[8 + i] = i == 7 ? 0 : rows[i];
  __syncthreads();
  rows += 8;
  for (unsigned d = 4; d > 0; d /= 2, rows += 8) {
    if ((i + 1) % (2 * d) == 0) {
      rows[8 + i] = op(rows[i], rows[i - d]);
    } else {
      rows[8 + i] = (i + 1) % d == 0 ? rows[i + d] : rows[i];
    }
    __syncthreads();
  }
}

__global__ void split_on_bit_1(unsigned* rows) {
  const unsigned i = threadIdx.x;
  const unsigned bit = rows[i] >> 1 & 1;
  const unsigned bits = __ballot_sync(0xff, bit != 0);
  const unsigned ones_before = __popc(bits & ((1U << i) - 1));
  const unsigned place = bit != 0 ? 8 - __popc(bits) + ones_before : i - ones_before;
  rows[8 + i] = bit;
  rows[16 + i] = ones_before;
  rows[24 + i] = place;
  rows[32 + place] = rows[i];
}

// Scans the four pairs (a, b) of rows 0 and 1 into rows 2 and 3, and applies each
// result to 1.
__global__ void compose(unsigned* rows, bool swapped) {
  const unsigned i = threadIdx.x;
  unsigned a = rows[i];
  unsigned b = rows[4 + i];
  for (unsigned d = 1; d < 4; d *= 2) {
    const unsigned earlier_a = __shfl_up_sync(0xf, a, d);
    const unsigned earlier_b = __shfl_up_sync(0xf, b, d);
    if (i < d) continue;
    b = swapped ? earlier_a * b + earlier_b : a * earlier_b + b;
    a *= earlier_a;
  }
  rows[8 + i] = a;
  rows[12 + i] = b;
  rows[16 + i] = a + b;
}

__global__ void scan_in_place(unsigned* data) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned d = 1; d < 64; d *= 2) {
    const unsigned left = i >= d ? data[i - d] : 0;
    __syncthreads();
    data[i] += left;
    __syncthreads();
  }
}

// Returns room for eight rows, which begins with these values.
inline unsigned* rows_from(std::initializer_list<unsigned> first) {
  return array_of(64,
                  [&](unsigned i) { return i < first.size() ? first.begin()[i] : 0; });
}

inline void lecture_3() {
  unsigned* rows = rows_from({2, 5, 1, 4, 3, 6, 2});
  levels<2><<<1, 7>>>(rows, Add{});
  print_rows("doubling_input", {"input"}, rows, 7);
  print_rows("doubling", {"d = 1", "d = 2", "d = 4"}, rows + 7, 7);

  rows = rows_from({4, 2, 5, 1, 3, 6, 2, 7});
  sweeps<<<1, 8>>>(rows, Add{});
  print_rows("sweeps_input", {"input"}, rows, 8);
  print_rows("up_sweep", {"d = 1", "d = 2", "d = 4"}, rows + 8, 8);
  print_rows("down_sweep", {"the root gets 0", "d = 4", "d = 2", "d = 1"}, rows + 32,
             8);

  rows = rows_from({1, 2, 4, 8, 16, 32});
  levels<3><<<1, 6>>>(rows, Add{});
  print_rows("times_three_input", {"input"}, rows, 6);
  print_rows("times_three", {"d = 1", "d = 3"}, rows + 6, 6);

  rows = rows_from({5, 2, 7, 4, 1, 6, 3, 0});
  split_on_bit_1<<<1, 8>>>(rows);
  print_rows("split_input", {"key"}, rows, 8);
  print_rows("split", {"bit 1", "ones before", "place", "output"}, rows + 8, 8);

  rows = rows_from({2, 1, 3, 2, 1, 3, 0, 2});
  compose<<<1, 4>>>(rows, false);
  print_rows("compose_input", {"a", "b"}, rows, 4);
  print_rows("compose", {"scanned a", "scanned b", "y"}, rows + 8, 4);
  compose<<<1, 4>>>(rows, true);
  print_value("swapped_y", rows + 17);

  scan_in_place<<<1, 64>>>(ones(64));
}

inline void fault_3(const char* fault) {
  if (is_named(fault, "scan_in_two_blocks")) scan_in_place<<<2, 32>>>(ones(64));
}
