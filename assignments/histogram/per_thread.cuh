// histogram/per_thread
//
// bins[b] = the number of bytes in `in` that equal b.
// Give each thread 256 counters of its own, on the chip.
//
// in          a device array of exactly n bytes, aligned to 256, which must not change. n may be 0.
// bins        a device array of 256 counters. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: instruction_span <= n / 8
// Contract: common_updates <= n / 4   (input sixteen_values)
// Contract: hottest_address <= n / 4
// Contract: global_updates <= n / 4   (input sixteen_values)
// Check it with: ./spanlab check histogram/per_thread
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void per_thread(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
