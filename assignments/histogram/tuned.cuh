// histogram/tuned
//
// bins[b] = the number of bytes in `in` that equal b.
// Do it as fast as memory can deliver the input, whatever its values.
//
// in          a device array of exactly n bytes, aligned to 256, which must not change. n may be 0.
// bins        a device array of 256 counters. It starts as garbage.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: instruction_span <= n / 8
// Contract: global_reads <= n / 3
// Contract: global_writes + global_atomics <= 256 * blocks + n / 4
// Contract: shared_updates >= n / 4   (input sixteen_values)
// Contract: bank_conflicts <= base_bank_conflicts + n / 20, where the base is constant input
// Contract: reading_occupancy >= 25   (input sixteen_values)
// Check it with: ./spanlab check histogram/tuned
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void tuned(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
