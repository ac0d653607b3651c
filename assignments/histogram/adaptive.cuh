// histogram/adaptive
//
// bins[b] = the number of bytes in `in` that equal b.
// Share counters between threads, but notice repeated values and count them with fewer atomics.
//
// in          a device array of exactly n bytes, which must not change. n may be 0. Its address is a multiple of 256.
// bins        a device array of 256 counters. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 8
// Contract: shared_updates + global_updates <= n / 3   (input constant)
// Contract: common_updates >= n / 8   (input sixteen_values)
//
// instruction_span  the length of the longest chain of instructions that must wait for each other
// shared_updates    the writes and atomics to shared memory whose address depends on the data
// global_updates    the writes and atomics to global memory whose address depends on the data
// common_updates    the updates of counters that more than one thread updates
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check histogram/adaptive
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void adaptive(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
