// logical_or/reduce
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Do it with a tree: combine the elements level by level, so that no address has a queue of writers.
//
// in          a device array of exactly n bools, each a byte of 0 or 1, aligned to 256 bytes. n may be 0.
// any         one int on the device. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// The inputs are named for how many of their elements are true. README.md defines each count.
// Contract: useful_hottest_address <= base_useful_hottest_address + 3   (input all; at n = 65,536; base one)
// Contract: stored_values >= 1   (input all; at n = 2^20)
// Contract: queued_span <= 400 * log2(n)   (from n = 2^20)
// Contract: block_read_bytes <= n / 2   (input none; from n = 2^20)
// Check it with: ./spanlab check logical_or/reduce
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void reduce(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
