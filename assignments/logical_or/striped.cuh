// logical_or/striped
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Keep 32 cells in shared memory, one for each lane number, so that the lanes of a warp never write to the same one.
// Then reduce the cells.
//
// in          a device array of exactly n bools, each a byte of 0 or 1, aligned to 256 bytes. n may be 0.
// any         one int on the device. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// The inputs are named for how many of their elements are true. README.md defines each count.
// Contract: striped_cells >= 32   (input all; at n = 65,536)
// Contract: striped_cells <= 64   (input all; at n = 65,536)
// Contract: hottest_address <= n / 16   (input all)
// Contract: thread_read_bytes <= n / 2048   (input none; from n = 2^20)
// Check it with: ./spanlab check logical_or/striped
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void striped(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
