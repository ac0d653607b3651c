// segmented_reduce/merge_path
//
// out[s] = in[offsets[s]] op ... op in[offsets[s + 1] - 1], or the identity if segment s is empty.
// Count each value and each end of a segment as one step, and give every thread the same number of steps.
//
// in          a device array of exactly n elements, which must not change. n may be 0, even if m is not.
// offsets     a device array of m + 1 offsets, in order. The first is 0 and the last is n. m may be 0.
// out         a device array of exactly m elements. It is not initialised.
// op          is associative, but need not commute: call op(earlier, later). Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: span <= (n + m) / 128
// Contract: block_read_bytes <= data_bytes / 8
// Contract: instruction_span <= (n + m) / 4
// Contract: warp_instructions <= 24 * (n + m)
// Contract: traffic / data_bytes <= 2.8
// Contract: global_reads <= 10 * n   (input equal_32)
//
// span               the length of the longest chain of calls of op that must wait for each other
// block_read_bytes   the most bytes of global memory that one block reads
// data_bytes         the size of in, offsets and out together
// instruction_span   the length of the longest chain of instructions that must wait for each other
// warp_instructions  the instructions that warps execute. Each counts as 1, even if most lanes are idle
// traffic            the bytes of global memory that are read and written, in whole sectors of 32 bytes
// global_reads       the loads from global memory, of all threads
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check segmented_reduce/merge_path
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

// Your kernels go here.

template <class T, class Op>
void merge_path(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace segmented_reduce
