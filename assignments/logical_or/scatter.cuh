// logical_or/scatter
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Do it with a scatter: every thread that sees a true writes the answer.
//
// in          a device array of exactly n bools. Each is a byte that holds 0 or 1. n may be 0.
//             The address of the array is a multiple of 256.
// any         one int on the device. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: thread_read_bytes <= 64   (input none)
// Contract: instruction_span <= 1.5 * base_instruction_span   (input none; base is n = 65,536)
// Contract: useful_hottest_address >= n / 64   (input all; at n = 65,536)
// Contract: useful_global_collisions >= n / 128   (input all; at n = 65,536)
// Contract: stored_values <= 1   (input all; at n = 65,536)
//
// thread_read_bytes         the most bytes of global memory that one thread reads
// instruction_span          the length of the longest chain of instructions that must wait for each other
// base_instruction_span     instruction_span in the test case that is named as the base
// useful_hottest_address    the most writes and atomics to one global address in one launch, if they affect the output
// useful_global_collisions  the writes to a global address that a lower lane of the warp writes in the same step
// stored_values             the places in global memory that you write and later read
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check logical_or/scatter
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void scatter(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
