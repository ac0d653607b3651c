// logical_or/reduce
//
// *any becomes 1 if some in[i] is true, and 0 if none is.
// Do it with a tree: combine the elements level by level, so that many threads never write to one address.
//
// in          a device array of exactly n bools. Each is a byte that holds 0 or 1. n may be 0.
//             The address of the array is a multiple of 256.
// any         one int on the device. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: useful_hottest_address <= base_useful_hottest_address + 3   (input all; at n = 65,536; base is input one)
// Contract: stored_values >= 1   (input all; at n = 2^20)
// Contract: queued_span <= 400 * log2(n)   (from n = 2^20)
// Contract: block_read_bytes <= n / 2   (input none; from n = 2^20)
//
// useful_hottest_address       the most writes and atomics to one global address in one launch, if they affect the
//                              output
// base_useful_hottest_address  useful_hottest_address in the test case that is named as the base
// stored_values                the places in global memory that you write and later read
// queued_span                  the longest chain of instructions, where writes to one global address also wait for each
//                              other
// block_read_bytes             the most bytes of global memory that one block reads
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check logical_or/reduce
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

// Your kernels go here.

void reduce(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) { spanlab::not_attempted(); }

}  // namespace logical_or
