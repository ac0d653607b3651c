// task: logical_or/reduce
// expect: passed
// Two launches of one kernel. The barrier pools a block's bits, and every thread writes the block's cell.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

template <class In>
__global__ void pool(const In* in, std::size_t n, int* cells) {
  bool found = false;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n && !found; i += gridDim.x * blockDim.x) {
    if (in[i]) found = true;
  }
  cells[blockIdx.x] = __syncthreads_or(found) != 0 ? 1 : 0;
}

void reduce(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  constexpr unsigned blocks = 96;
  int* const cells = workspace.alloc<int>(blocks);
  pool<<<blocks, 128>>>(in, n, cells);
  pool<<<1, 64>>>(cells, blocks, any);
}

}  // namespace logical_or
