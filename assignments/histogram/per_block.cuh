// histogram/per_block
//
// bins[b] = the number of bytes in `in` that equal b.
// Count with atomics into a table in shared memory, which a block's threads share.
//
// in          a device array of exactly n bytes, which must not change. n may be 0. Its address is a multiple of 256.
// bins        a device array of 256 counters. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 8
// Contract: hottest_address <= n / 16
// Contract: useful_shared_collisions >= 0.6 * n   (input constant)
//
// instruction_span          the length of the longest chain of instructions that must wait for each other
// hottest_address           the most writes and atomics that one global address gets in one launch
// useful_shared_collisions  the atomics on a shared word that a lower lane of the warp updates in the same step
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check histogram/per_block
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void per_block(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
