// logical_or/scatter
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Do it with a scatter: every thread that sees a true writes the answer.
//
// in          a device array of exactly n bools, each a byte of 0 or 1, aligned to 256 bytes. n may be 0.
// any         one int on the device. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// The inputs are named for how many of their elements are true. README.md defines each count.
// Contract: thread_read_bytes <= 64   (input none)
// Contract: instruction_span <= 1.5 * base_instruction_span   (input none; base is n = 65536)
// Contract: useful_hottest_address >= n / 64   (input all; at n = 65,536)
// Contract: useful_global_collisions >= n / 128   (input all; at n = 65,536)
// Contract: stored_values <= 1   (input all; at n = 65,536)
// Check it with: ./spanlab check logical_or/scatter
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void scatter(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
