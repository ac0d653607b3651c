// logical_or/striped
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Keep 32 cells in shared memory, one for each lane number, so that the lanes of a warp never write to the same one.
// Then reduce the cells.
//
// in          a device array of exactly n bools. Each is a byte that holds 0 or 1. n may be 0.
//             The address of the array is a multiple of 256.
// any         one int on the device. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: striped_cells >= 32   (input all; at n = 65,536)
// Contract: striped_cells <= 64   (input all; at n = 65,536)
// Contract: hottest_address <= n / 16   (input all)
// Contract: thread_read_bytes <= n / 2048   (input none; from n = 2^20)
//
// striped_cells      the cells that several warps write, but never two lanes of one warp at once
// hottest_address    the most writes and atomics that one global address gets in one launch
// thread_read_bytes  the most bytes of global memory that one thread reads
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check logical_or/striped
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void striped(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
