// histogram/global_atomics
//
// bins[b] = the number of bytes in `in` that equal b.
// Count each byte with an atomic on `bins`.
//
// in          a device array of exactly n bytes, which must not change. n may be 0. Its address is a multiple of 256.
// bins        a device array of 256 counters. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 8
// Contract: useful_hottest_address >= n / 2   (input constant)
//
// instruction_span        the length of the longest chain of instructions that must wait for each other
// useful_hottest_address  the most writes and atomics to one global address in one launch, if they affect the output
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check histogram/global_atomics
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void global_atomics(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
