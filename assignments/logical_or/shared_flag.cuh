// logical_or/shared_flag
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Let the threads of a block pool what they saw on the chip, so that each block writes global memory at most once.
//
// in          a device array of exactly n bools, each a byte of 0 or 1, aligned to 256 bytes. n may be 0.
// any         one int on the device. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// The inputs are named for how many of their elements are true. README.md defines each count.
// Contract: global_writes + global_atomics <= blocks + 32   (inputs half, all)
// Contract: passed_between_warps >= 1   (input half; at n = 65,536)
// Contract: striped_cells <= 4   (input half; at n = 65,536)
// Contract: stored_values <= 1   (input all; at n = 2^20)
// Contract: thread_read_bytes <= n / 2048   (input none; from n = 2^20)
// Check it with: ./spanlab check logical_or/shared_flag
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void shared_flag(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
