// logical_or/vote
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Let the lanes of a warp combine their bools with a vote, so that each warp writes at most once.
//
// in          a device array of exactly n bools. Each is a byte that holds 0 or 1. n may be 0.
//             The address of the array is a multiple of 256.
// any         one int on the device. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: global_writes + global_atomics <= warps + 32   (inputs half, all)
// Contract: passed_between_lanes >= 1   (input half; at n = 65,536)
// Contract: barriers == 0   (input all)
// Contract: useful_global_collisions <= 32   (input half; at n = 65,536)
// Contract: stored_values <= 1   (input all; at n = 2^20)
// Contract: thread_read_bytes <= n / 2048   (input none; from n = 2^20)
//
// global_writes             the stores to global memory, of all threads
// global_atomics            the atomics on global memory, of all threads
// warps                     the warps that you launch
// passed_between_lanes      the values that go from one lane to another
// barriers                  how many barriers the blocks pass, counted once for each block
// useful_global_collisions  the writes to a global address that a lower lane of the warp writes in the same step
// stored_values             the places in global memory that you write and later read
// thread_read_bytes         the most bytes of global memory that one thread reads
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check logical_or/vote
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void vote(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
