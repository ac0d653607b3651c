// histogram/private_global
//
// bins[b] = the number of bytes in `in` that equal b.
// Clear, count into and reduce private tables in global memory.
//
// in          a device array of exactly n bytes, aligned to 256, which must not change. n may be 0.
// bins        a device array of 256 counters. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: instruction_span <= n / 8
// Contract: hottest_address <= n / 8
// Contract: global_updates >= n / 2   (input constant)
// Check it with: ./spanlab check histogram/private_global
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void private_global(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
