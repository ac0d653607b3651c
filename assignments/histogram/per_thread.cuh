// histogram/per_thread
//
// bins[b] = the number of bytes in `in` that equal b.
// Give each thread its own 256 counters, in shared memory.
//
// in          a device array of exactly n bytes, which must not change. n may be 0. Its address is a multiple of 256.
// bins        a device array of 256 counters. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 8
// Contract: common_updates <= n / 4   (input sixteen_values)
// Contract: hottest_address <= n / 4
// Contract: global_updates <= n / 4   (input sixteen_values)
//
// instruction_span  the length of the longest chain of instructions that must wait for each other
// common_updates    the updates of counters that more than one thread updates
// hottest_address   the most writes and atomics that one global address gets in one launch
// global_updates    the writes and atomics to global memory whose address depends on the data
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check histogram/per_thread
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
