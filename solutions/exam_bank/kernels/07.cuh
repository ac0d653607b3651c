// The kernels of the questions on lecture 7.
#pragma once

#include "support.cuh"

// One thread turns six lengths into offsets, into the scattered numbers of the
// segments, and into keys.
__global__ void make_keys(const unsigned* lengths, unsigned* offsets,
                          unsigned* scattered, unsigned* keys) {
  for (unsigned s = 0; s < 6; ++s) {
    offsets[s + 1] = offsets[s] + lengths[s];
    if (lengths[s] > 0) scattered[offsets[s]] = s;
  }
  for (unsigned i = 1; i < offsets[6]; ++i) keys[i] = max(keys[i - 1], scattered[i]);
}

// The parameter only keeps the counts for different inputs apart.
template <unsigned Input>
__global__ void thread_each(const unsigned* in, const unsigned* offsets, unsigned* out,
                            Add op) {
  const unsigned s = threadIdx.x;
  unsigned total = in[offsets[s]];
#pragma unroll 1
  for (unsigned i = offsets[s] + 1; i < offsets[s + 1]; ++i) total = op(total, in[i]);
  out[s] = total;
}

__global__ void scalar(const unsigned* in, unsigned* out, Add op) {
  const unsigned* const segment = in + 64 * threadIdx.x;
  unsigned total = segment[0];
  for (unsigned i = 1; i < 64; ++i) total = op(total, segment[i]);
  out[threadIdx.x] = total;
}

__global__ void vector(const unsigned* in, unsigned* out, Add op) {
  const unsigned* const segment = in + 64 * blockIdx.x;
  unsigned total = op(segment[threadIdx.x], segment[32 + threadIdx.x]);
  for (unsigned d = 16; d > 0; d /= 2)
    total = op(total, __shfl_down_sync(0xffffffff, total, d));
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

// Each of four threads finds where its share of three outputs begins, in lists of 5 and
// 7 items.
__global__ void cut_merge(const unsigned* a, const unsigned* b, unsigned* from_a,
                          unsigned* from_b) {
  const unsigned diagonal = 3 * threadIdx.x;
  unsigned i = diagonal > 7 ? diagonal - 7 : 0;
  while (i < min(diagonal, 5U) && a[i] <= b[diagonal - 1 - i]) ++i;
  from_a[threadIdx.x] = i;
  from_b[threadIdx.x] = diagonal - i;
}

// Each of four threads walks a share of four steps. Value i is i + 1, and there are
// five segments.
__global__ void walk_shares(const unsigned* offsets, unsigned* out, unsigned* carries,
                            unsigned* carry_segments) {
  const unsigned first_step = 4 * threadIdx.x;
  unsigned s = 0;
  while (offsets[s + 1] + s < first_step) ++s;
  unsigned i = first_step - s;
  unsigned total = 0;
  for (unsigned step = 0; step < 4; ++step) {
    if (i < offsets[s + 1]) {
      total += ++i;
    } else {
      out[s++] = total;
      total = 0;
    }
  }
  carries[threadIdx.x] = s < 5 ? total : none;
  carry_segments[threadIdx.x] = s < 5 ? s : none;
}

__global__ void join_carries(const unsigned* carries, const unsigned* carry_segments,
                             unsigned* out) {
  if (carries[threadIdx.x] != none)
    atomicAdd(&out[carry_segments[threadIdx.x]], carries[threadIdx.x]);
}

inline void run_merges() {
  const unsigned* const a = listed({1, 4, 4, 9, 12});
  const unsigned* const b = listed({2, 4, 5, 10, 11, 13, 15});
  unsigned* const rows = zeros(8);
  cut_merge<<<1, 4>>>(a, b, rows, rows + 4);
  print_rows("lists", {"a"}, a, 5);
  print_rows("lists", {"b"}, b, 7);
  print_rows("cuts", {"first index in a", "first index in b"}, rows, 4);

  const unsigned* const offsets = listed({0, 2, 2, 9, 10, 11});
  unsigned* const out = zeros(5);
  walk_shares<<<1, 4>>>(offsets, out, rows, rows + 4);
  print_rows("share_offsets", {"offsets"}, offsets, 6);
  print_rows("carries", {"carry", "its segment"}, rows, 4);
  print_rows("totals", {"written by the shares"}, out, 5);
  join_carries<<<1, 4>>>(rows, rows + 4, out);
  print_rows("totals", {"with the carries"}, out, 5);
}

inline void lecture_7() {
  const unsigned* const lengths = listed({1, 0, 3, 2, 0, 2});
  unsigned* const offsets = zeros(7);
  unsigned* const rows = zeros(16);
  make_keys<<<1, 1>>>(lengths, offsets, rows, rows + 8);
  print_rows("lengths", {"length"}, lengths, 6);
  print_rows("offsets", {"offsets"}, offsets, 7);
  print_rows("keys", {"after the scatter", "keys"}, rows, 8);

  const unsigned* const in = ones(2048);
  unsigned* const out = zeros(64);
  // Segments have 5 values, but for two that have 101. They are 7 and 40 in the first
  // input, and 7 and 8 in the second.
  const auto offsets_with = [](unsigned other) {
    return array_of(65, [=](unsigned s) {
      return 5 * s + (s > 7 ? 96 : 0) + (s > other ? 96 : 0);
    });
  };
  thread_each<1><<<1, 64>>>(in, offsets_with(40), out, Add{});
  thread_each<2><<<1, 64>>>(in, offsets_with(8), out, Add{});
  scalar<<<1, 32>>>(in, out, Add{});
  vector<<<32, 32>>>(in, out, Add{});
  run_merges();
}
