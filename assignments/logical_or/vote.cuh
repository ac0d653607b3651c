// logical_or/vote
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Let the lanes of a warp pool what they saw, so that each warp writes at most once.
//
// in          a device array of exactly n bools, each a byte of 0 or 1, aligned to 256 bytes. n may be 0.
// any         one int on the device. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// The inputs are named for how many of their elements are true. README.md defines each count.
// Contract: global_writes + global_atomics <= warps + 32   (inputs half, all)
// Contract: passed_between_lanes >= 1   (input half; at n = 65,536)
// Contract: barriers == 0   (input all)
// Contract: useful_global_collisions <= 32   (input half; at n = 65,536)
// Contract: stored_values <= 1   (input all; at n = 2^20)
// Contract: thread_read_bytes <= n / 2048   (input none; from n = 2^20)
// Check it with: ./spanlab check logical_or/vote
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void vote(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
