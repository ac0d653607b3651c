// applications/compact
//
// Copy the elements for which keep(element) is true to the front of out, in their order, and write how many they are.
// Find their places with a scan. On a GPU, speed earns points too.
//
// in          a device array of exactly n elements, which must not change. n may be 0, and is at most 2^30.
// keep        is true or false for an element. Pass it to kernels by value. It may be true for any value, also for 0.
// out         a device array of exactly n elements. It is not initialised. Anything may lie past the kept elements.
// count       one number in device memory. It is not initialised, and must be written even if n is 0.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 2
// Contract: block_read_bytes <= n / 2
// Contract: traffic <= 18 * n
//
// instruction_span   the length of the longest chain of instructions that must wait for each other
// block_read_bytes   the most bytes of global memory that one block reads
// traffic            the bytes of global memory that are read and written, in whole sectors of 32 bytes
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check applications/compact
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {

// Your kernels go here.

template <class Keep>
void compact(const std::uint32_t* in, std::size_t n, Keep keep, std::uint32_t* out, std::uint32_t* count,
             spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace applications
