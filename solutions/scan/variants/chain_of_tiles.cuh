// task: scan/single_pass
// expect: passed
// A chain with volatile flags and fences. A warp is a block, and each lane holds a run of its tile in registers.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned run = 8;
constexpr unsigned tile = 32 * run;

template <class T, class Op>
__global__ void link(const T* in, T* out, std::size_t n, volatile unsigned* ready, volatile T* prefixes,
                     unsigned* tickets, Op op, T identity) {
  const unsigned mine = __shfl_sync(~0U, threadIdx.x == 0 ? atomicAdd(tickets, 1) : 0, 0);
  const std::size_t first = std::size_t{mine} * tile + threadIdx.x * run;
  T items[run];
  T sum = identity;
  for (unsigned k = 0; k < run; ++k) items[k] = sum = op(sum, first + k < n ? in[first + k] : identity);
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const T left = __shfl_up_sync(~0U, sum, distance);
    if (threadIdx.x >= distance) sum = op(left, sum);
  }

  T before = identity;
  if (threadIdx.x == 31) {
    if (mine > 0) {
      while (ready[mine - 1] == 0) {
      }
      __threadfence();
      before = prefixes[mine - 1];
    }
    prefixes[mine] = op(before, sum);
    __threadfence();
    ready[mine] = 1;
  }
  before = __shfl_sync(~0U, before, 31);
  const T lower_lanes = __shfl_up_sync(~0U, sum, 1);
  if (threadIdx.x > 0) before = op(before, lower_lanes);
  for (unsigned k = 0; k < run; ++k) {
    if (first + k < n) out[first + k] = op(before, items[k]);
  }
}

template <class T, class Op>
void single_pass(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  const std::size_t tiles = n / tile + 1;
  auto* const ready = workspace.alloc<unsigned>(tiles + 1);  // the spare one counts the tickets
  cudaMemset(ready, 0, (tiles + 1) * sizeof(*ready));
  link<T><<<tiles, 32>>>(in, out, n, ready, workspace.alloc<T>(tiles), ready + tiles, op, identity);
}

}  // namespace scan
