// histogram/adaptive
//
// bins[b] = the number of bytes in `in` that equal b.
// Share counters between threads, but notice repeated values and count them with fewer atomics.
//
// in          a device array of exactly n bytes, aligned to 256, which must not change. n may be 0.
// bins        a device array of 256 counters. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: instruction_span <= n / 8
// Contract: max(shared_atomics, hottest_address) <= n / 3, on constant input
// Contract: shared_atomics + global_atomics >= n / 2, on uniform input
// Check it with: ./spanlab check histogram/adaptive
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void adaptive(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
