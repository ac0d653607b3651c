// histogram/per_block
//
// bins[b] = the number of bytes in `in` that equal b.
// Count with atomics into a table in shared memory, which a block's threads share.
//
// in          a device array of exactly n bytes, aligned to 256, which must not change. n may be 0.
// bins        a device array of 256 counters. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: instruction_span <= n / 8
// Contract: hottest_address <= n / 16
// Contract: useful_shared_collisions >= 0.6 * n   (input constant)
// Check it with: ./spanlab check histogram/per_block
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void per_block(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
