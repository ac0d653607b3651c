// logical_or/streaming
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Do it as fast as the memory can deliver the input. Speed is scored on a GPU, on an input in which all are false.
//
// in          a device array of exactly n bools. Each is a byte that holds 0 or 1. n may be 0.
//             The address of the array is a multiple of 256.
// any         one int on the device. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: global_reads <= n / 2   (input none; from n = 2^20)
// Contract: traffic / n <= 1.5   (input none; from n = 2^20)
// Contract: global_writes + global_atomics <= warps + 32   (inputs half, all)
// Contract: thread_read_bytes <= n / 256   (input none; from n = 2^20)
//
// global_reads       the loads from global memory, of all threads
// traffic            the bytes of global memory that are read and written, in whole sectors of 32 bytes
// global_writes      the stores to global memory, of all threads
// global_atomics     the atomics on global memory, of all threads
// warps              the warps that you launch
// thread_read_bytes  the most bytes of global memory that one thread reads
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check logical_or/streaming
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
