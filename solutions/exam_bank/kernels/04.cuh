// The kernels of the questions on lecture 4.
#pragma once

#include "support.cuh"

__global__ void three_shuffles(const unsigned* x, unsigned* a, unsigned* b,
                               unsigned* c) {
  constexpr unsigned eight_lanes = 0xff;
  const unsigned lane = threadIdx.x;
  a[lane] = __shfl_up_sync(eight_lanes, x[lane], 2);
  b[lane] = __shfl_xor_sync(eight_lanes, a[lane], 3);
  c[lane] = __shfl_sync(eight_lanes, b[lane], 3 * lane % 8);
}

// Runs four steps on eight lanes. Each row of `sources` says which lane each lane joins
// in one step.
template <unsigned Network>
__global__ void network(const unsigned* sources, unsigned* rows, Add op) {
  const unsigned lane = threadIdx.x;
  for (unsigned step = 0; step < 4; ++step, rows += 8) {
    const unsigned source = sources[8 * step + lane];
    const unsigned other =
        __shfl_sync(0xff, rows[lane], source == none ? lane : source);
    rows[8 + lane] = source == none ? rows[lane] : op(other, rows[lane]);
  }
}

__device__ unsigned kogge_stone(unsigned x, Add op) {
  for (unsigned d = 1; d < warp_threads; d *= 2) {
    const unsigned left = __shfl_up_sync(all_lanes, x, d);
    if (threadIdx.x >= d) x = op(left, x);
  }
  return x;
}

__global__ void four_scans(unsigned* data, Add op) {
  unsigned value = 0;
  for (unsigned round = 0; round < 4; ++round) {
    const unsigned scanned = kogge_stone(data[32 * round + threadIdx.x], op);
    value = round == 0 ? scanned : op(__shfl_sync(all_lanes, value, 31), scanned);
    data[32 * round + threadIdx.x] = value;
  }
}

__global__ void runs_of_four(unsigned* data, Add op) {
  unsigned* const run = data + 4 * threadIdx.x;
  for (unsigned k = 1; k < 4; ++k) run[k] = op(run[k - 1], run[k]);
  run[3] = kogge_stone(run[3], op);
  const unsigned before = __shfl_up_sync(all_lanes, run[3], 1);
  for (unsigned k = 0; k < 3 && threadIdx.x > 0; ++k) run[k] = op(before, run[k]);
}

// Returns thread 0's x to every thread of the block.
__device__ unsigned from_thread_0(unsigned x) {
  __shared__ unsigned cell;
  if (threadIdx.x == 0) cell = x;
  __syncthreads();
  return cell;
}

__global__ void two_calls(unsigned* a, unsigned* b) {
  a[threadIdx.x] = from_thread_0(a[threadIdx.x]);
  b[threadIdx.x] = from_thread_0(b[threadIdx.x]);
}

__global__ void two_calls_mended(unsigned* a, unsigned* b) {
  a[threadIdx.x] = from_thread_0(a[threadIdx.x]);
  __syncthreads();
  b[threadIdx.x] = from_thread_0(b[threadIdx.x]);
}

inline void run_networks() {
  constexpr unsigned o = none;
  const auto steps = {"step 1", "step 2", "step 3", "step 4"};
  const unsigned* const right = listed({o, 0, o, 2, o, 4, o, 6,  //
                                        o, o, 1, 1, o, o, o, 5,  //
                                        o, o, o, o, 3, 3, o, 3,  //
                                        o, o, o, o, o, o, 5, o});
  unsigned* rows = array_of(40, [](unsigned i) { return i % 8 + 1; });
  network<1><<<1, 8>>>(right, rows, Add{});
  print_rows("network_joins", steps, right, 8);
  print_rows("network", steps, rows + 8, 8);

  unsigned* const wrong = listed({o, 0, o, 2, o, 4, o, 6,  //
                                  o, o, o, 1, o, o, o, 5,  //
                                  o, o, o, o, 3, o, o, 3,  //
                                  o, o, 1, o, o, 3, 5, o});
  rows = ones(40);
  network<2><<<1, 8>>>(wrong, rows, Add{});
  print_rows("wrong_network_joins", steps, wrong, 8);
  print_rows("wrong_network", steps, rows + 8, 8);
  wrong[2 * 8 + 5] = 3;
  wrong[3 * 8 + 5] = none;
  network<3><<<1, 8>>>(wrong, rows, Add{});
  print_rows("mended_network", {"result"}, rows + 32, 8);
}

inline void lecture_4() {
  unsigned* const rows = array_of(32, [](unsigned i) { return 10 + i; });
  three_shuffles<<<1, 8>>>(rows, rows + 8, rows + 16, rows + 24);
  print_rows("shuffles_input", {"x"}, rows, 8);
  print_rows("shuffles", {"a", "b", "c"}, rows + 8, 8);
  run_networks();
  four_scans<<<1, 32>>>(ones(128), Add{});
  runs_of_four<<<1, 32>>>(ones(128), Add{});
  two_calls_mended<<<1, 64>>>(ones(64), zeros(64));
}

inline void fault_4(const char* fault) {
  if (is_named(fault, "two_calls")) two_calls<<<1, 64>>>(ones(64), zeros(64));
}
