// task: scan/reduce_then_scan
// expect: passed
// A tile is the run of one thread, so there is no shared memory and no barrier. Its loads do not coalesce.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr std::size_t run = 32;

/// With `out`, writes each run's scan. Without, writes its total.
template <class T, class Op>
__global__ void walk(const T* in, T* out, T* sums, std::size_t n, Op op, T identity) {
  const std::size_t r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r * run >= n) return;
  T sum = out && r > 0 ? sums[r - 1] : identity;
  for (std::size_t i = r * run; i < n && i < (r + 1) * run; ++i) {
    sum = op(sum, in[i]);
    if (out) out[i] = sum;
  }
  if (!out) sums[r] = sum;
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  const std::size_t runs = (n + run - 1) / run;
  T* sums = workspace.alloc<T>(runs);
  if (runs > 1) {
    walk<T><<<runs / 64 + 1, 64>>>(in, nullptr, sums, n, op, identity);
    reduce_then_scan(sums, sums, runs, op, identity, workspace);
  }
  walk<<<runs / 64 + 1, 64>>>(in, out, sums, n, op, identity);
}

}  // namespace scan
