// logical_or/streaming
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Do it as fast as the memory can deliver the input. Speed is scored on a GPU, on an input with no true.
//
// in          a device array of exactly n bools, each a byte of 0 or 1, aligned to 256 bytes. n may be 0.
// any         one int on the device. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// The inputs are named for how many of their elements are true. README.md defines each count.
// Contract: global_reads <= n / 2   (input none; from n = 2^20)
// Contract: traffic / n <= 1.5   (input none; from n = 2^20)
// Contract: global_writes + global_atomics <= warps + 32   (inputs half, all)
// Contract: thread_read_bytes <= n / 256   (input none; from n = 2^20)
// Check it with: ./spanlab check logical_or/streaming
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
