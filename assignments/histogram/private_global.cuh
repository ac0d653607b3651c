// histogram/private_global
//
// bins[b] = the number of bytes in `in` that equal b.
// Give each thread or each block its own table in global memory. Clear the tables, count into them, and add them up.
//
// in          a device array of exactly n bytes, which must not change. n may be 0. Its address is a multiple of 256.
// bins        a device array of 256 counters. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 8
// Contract: hottest_address <= n / 8
// Contract: global_updates >= n / 2   (input constant)
//
// instruction_span  the length of the longest chain of instructions that must wait for each other
// hottest_address   the most writes and atomics that one global address gets in one launch
// global_updates    the writes and atomics to global memory whose address depends on the data
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check histogram/private_global
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void private_global(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
