// segmented_reduce/offsets
//
// offsets[s] = lengths[0] + ... + lengths[s - 1], for s from 0 to m.
// Thrust and CUB are allowed. Include only the headers that you use: they are slow to compile.
//
// lengths     a device array of exactly m lengths, which must not change. m may be 0. Their sum fits in 32 bits.
// offsets     a device array of exactly m + 1 elements. It is not initialised.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= m / 2
//
// instruction_span  the length of the longest chain of instructions that must wait for each other
//
// Check it with: ./spanlab check segmented_reduce/offsets
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

// Your kernels go here.

inline void offsets(const std::uint32_t* lengths, std::size_t m, std::uint32_t* offsets,
                    spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace segmented_reduce
