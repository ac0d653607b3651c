// logical_or/shared_flag
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Let the threads of a block combine their bools in shared memory, so that a block writes the answer at most once.
//
// in          a device array of exactly n bools. Each is a byte that holds 0 or 1. n may be 0.
//             The address of the array is a multiple of 256.
// any         one int on the device. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: global_writes + global_atomics <= blocks + 32   (inputs half, all)
// Contract: passed_between_warps >= 1   (input half; at n = 65,536)
// Contract: striped_cells <= 4   (input half; at n = 65,536)
// Contract: stored_values <= 1   (input all; at n = 2^20)
// Contract: thread_read_bytes <= n / 2048   (input none; from n = 2^20)
//
// global_writes         the stores to global memory, of all threads
// global_atomics        the atomics on global memory, of all threads
// blocks                the blocks that you launch
// passed_between_warps  the values that go from one warp of a block to another
// striped_cells         the cells that several warps write, but never two lanes of one warp at once
// stored_values         the places in global memory that you write and later read
// thread_read_bytes     the most bytes of global memory that one thread reads
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check logical_or/shared_flag
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void shared_flag(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
