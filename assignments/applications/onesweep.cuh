// applications/onesweep
//
// Sort n pairs by their keys, from the smallest to the largest. Pairs with equal keys must keep their order.
// Count the digits of all passes at once, and then read the pairs once in each pass. On a GPU, speed earns points too.
//
// keys, values                device arrays of exactly n elements, which must not change. values[i] belongs to keys[i].
//                             n may be 0, and is at most 2^30. A key may have any value, also 0xffffffff.
// sorted_keys, sorted_values  device arrays of exactly n elements. They are not initialised. Any pass may use them.
// workspace                   workspace.alloc<T>(count) returns device memory that is not initialised. You need not
//                             free it.
//
// Contract: footprint_read - footprint_written <= 8 * n   (input two_runs)
// Contract: instruction_span <= 2 * n
// Contract: block_read_bytes <= 3 * n
// Contract: traffic <= 400 * n
//
// instruction_span   the length of the longest chain of instructions that must wait for each other
// block_read_bytes   the most bytes of global memory that one block reads in one launch
// traffic            the bytes of global memory that are read and written, in whole sectors of 32 bytes
// footprint_read     the bytes that a launch reads, each counted once, added up over the launches
// footprint_written  the same for the bytes that it writes
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check applications/onesweep
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {

// Your kernels go here.

inline void onesweep(const std::uint32_t* keys, const std::uint32_t* values, std::size_t n, std::uint32_t* sorted_keys,
                     std::uint32_t* sorted_values, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace applications
