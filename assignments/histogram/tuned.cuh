// histogram/tuned
//
// bins[b] = the number of bytes in `in` that equal b.
// Do it as fast as the memory can deliver the input, for every input.
//
// in          a device array of exactly n bytes, which must not change. n may be 0. Its address is a multiple of 256.
// bins        a device array of 256 counters. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 8
// Contract: global_reads <= n / 3
// Contract: global_writes + global_atomics <= 256 * blocks + n / 4
// Contract: shared_updates >= n / 4   (input sixteen_values)
// Contract: bank_conflicts <= base_bank_conflicts + n / 20   (base is the input constant)
// Contract: reading_occupancy >= 25   (input sixteen_values)
//
// instruction_span     the length of the longest chain of instructions that must wait for each other
// global_reads         the loads from global memory, of all threads
// global_writes        the stores to global memory, of all threads
// global_atomics       the atomics on global memory, of all threads
// blocks               the blocks that you launch
// shared_updates       the writes and atomics to shared memory whose address depends on the data
// bank_conflicts       the extra passes over shared memory, because lanes want different words of one bank
// base_bank_conflicts  bank_conflicts in the test case that is named as the base
// reading_occupancy    the warps that fit on a multiprocessor while you read the input, in percent of 64
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check histogram/tuned
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

inline void tuned(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
