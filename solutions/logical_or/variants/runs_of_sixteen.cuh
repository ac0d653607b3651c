// task: logical_or/reduce
// expect: passed
// A thread folds 16 neighbours, and each launch is one level. There is no shared memory.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

template <class In>
__global__ void fold(const In* in, std::size_t n, int* out, std::size_t runs) {
  const std::size_t run = blockIdx.x * blockDim.x + threadIdx.x;
  if (run >= runs) return;
  int found = 0;
  for (std::size_t i = 16 * run; i < n && i < 16 * run + 16; ++i) found |= in[i];
  out[run] = found;
}

template <class In>
void fold_all(const In* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  const std::size_t runs = n > 16 ? (n + 15) / 16 : 1;
  int* out = runs == 1 ? any : workspace.alloc<int>(runs);
  fold<<<(runs + 127) / 128, 128>>>(in, n, out, runs);
  if (runs > 1) fold_all(out, runs, any, workspace);
}

void reduce(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { fold_all(in, n, any, workspace); }

}  // namespace logical_or
